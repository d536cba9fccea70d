#include "data/batches.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/error.hpp"
#include "base/random.hpp"

namespace heed {
namespace {

/// Estimates how many times more target tokens there are under subword sampling.
double sampling_growth(const Corpus& corpus, float strength) {
  constexpr int64_t trials = 1000;
  std::vector<int> source;
  std::vector<int> target;
  size_t plain = 0;
  size_t sampled = 0;
  for (int64_t trial = 0; trial < trials; ++trial) {
    corpus.read(trial * corpus.size() / trials, source, target);
    plain += target.size();
    sampled += corpus.tokenizers().target().resample(target, strength, trial).size();
  }
  return std::max(1.0, static_cast<double>(sampled) / static_cast<double>(plain));
}

template <typename Item>
double tokens_in(std::span<const Item> items) {
  return std::accumulate(items.begin(), items.end(), 0.0,
                         [](double sum, const Item& item) { return sum + item.length; });
}

/// Finds the bounds of `count` stretches of nearly equal tokens, none empty. There must be that many items.
template <typename Item>
std::vector<size_t> even_cuts(const std::vector<Item>& items, size_t count) {
  const double share = tokens_in<Item>(items) / static_cast<double>(count);
  std::vector<size_t> cuts{0};
  double tokens = 0;
  for (size_t at = 0; cuts.size() < count; tokens += items[at++].length) {
    const bool due = tokens + items[at].length / 2.0 >= share * static_cast<double>(cuts.size());
    if (at > cuts.back() && (due || items.size() - at == count - cuts.size())) cuts.push_back(at);
  }
  cuts.push_back(items.size());
  return cuts;
}

/// Cuts the items into runs, and strings those together in a random order. Runs over the mean size alternate with
/// runs under it, so that cutting the result evenly again falls on their ends.
template <typename Item>
std::vector<Item> shuffle_runs(const std::vector<Item>& items, size_t count, Random& random) {
  const std::vector<size_t> cuts = even_cuts(items, count);
  const double mean = tokens_in<Item>(items) / static_cast<double>(count);
  std::array<std::vector<std::span<const Item>>, 2> under_and_over;
  for (size_t run = 0; run < count; ++run) {
    const auto members = std::span(items).subspan(cuts[run], cuts[run + 1] - cuts[run]);
    under_and_over.at(tokens_in(members) > mean ? 1 : 0).push_back(members);
  }
  auto& [under, over] = under_and_over;
  random.shuffle(under);
  random.shuffle(over);

  std::vector<Item> shuffled;
  shuffled.reserve(items.size());
  for (double excess = 0; !under.empty() || !over.empty();) {
    auto& runs = over.empty() || (excess > 0 && !under.empty()) ? under : over;
    shuffled.insert(shuffled.end(), runs.back().begin(), runs.back().end());
    excess += tokens_in(runs.back()) - mean;
    runs.pop_back();
  }
  return shuffled;
}

int64_t pairs_an_epoch(const Corpus::Subcorpus& subcorpus) {
  return static_cast<int64_t>(
      std::ceil(subcorpus.weight * static_cast<double>(subcorpus.end - subcorpus.begin) - 1e-6));
}

}  // namespace

BatchStream::BatchStream(const Corpus& corpus, const BatchOptions& options) : corpus_(&corpus), options_(options) {
  expect(options.batch_tokens > 0 && options.runs > 0, "a batch needs tokens and runs");
  if (options.noise_share > 0) noise_.emplace(corpus.tokenizers());
  double tokens = 0;
  double pairs = 0;
  for (const Corpus::Subcorpus& subcorpus : corpus.subcorpora()) {
    int64_t part_tokens = 0;
    for (int64_t pair = subcorpus.begin; pair < subcorpus.end; ++pair) part_tokens += corpus.target_length(pair);
    tokens += subcorpus.weight * static_cast<double>(part_tokens);
    pairs += subcorpus.weight * static_cast<double>(subcorpus.end - subcorpus.begin);
  }
  if (pairs < 1e-3 || pairs > UINT32_MAX)
    refuse("the weights in data.train make an epoch of {:.0f} pairs; bring them nearer to 1", pairs);
  if (options.sampling > 0) tokens *= sampling_growth(corpus, options.sampling);
  batches_per_epoch_ =
      static_cast<int64_t>(std::max(1.0, std::min(std::ceil(tokens / options.batch_tokens), std::floor(pairs))));
}

void BatchStream::fill(int64_t number, Batch& batch) {
  if (number / batches_per_epoch_ != epoch_) plan(number / batches_per_epoch_);
  const size_t begin = cuts_[number % batches_per_epoch_];
  const auto items = std::span<const Item>(items_).subspan(begin, cuts_[number % batches_per_epoch_ + 1] - begin);
  if (pairs_.size() < items.size()) pairs_.resize(items.size());

  int spare_tokens = options_.batch_tokens + corpus_->facts().target.longest - static_cast<int>(tokens_in(items));
  for (size_t at = 0; at < items.size(); ++at) {
    corpus_->read(items[at].pair, pairs_[at].source, pairs_[at].target);
    if (noise_) add_noise(pairs_[at], items[at].pair, mix(mix(mix(options_.seed, ~0ULL), number), at), spare_tokens);
    if (options_.sampling > 0) resample(pairs_[at], mix(mix(~options_.seed, number), at), spare_tokens);
  }

  order_.resize(items.size());
  std::iota(order_.begin(), order_.end(), 0);
  std::ranges::sort(order_, [&](size_t one, size_t other) {
    return std::pair(pairs_[other].target.size(), one) < std::pair(pairs_[one].target.size(), other);
  });
  batch.source.clear();
  batch.target.clear();
  for (const size_t at : order_) {
    batch.source.add(pairs_[at].source);
    batch.target.add(pairs_[at].target);
  }
}

// Orders an epoch's pairs by length, and at random within a length.
std::vector<BatchStream::Item> BatchStream::draw_items(Random& random) const {
  std::vector<std::vector<uint32_t>> by_length(corpus_->facts().target.longest + 1);
  size_t total = 0;
  for (const Corpus::Subcorpus& subcorpus : corpus_->subcorpora()) {
    if (subcorpus.begin == subcorpus.end) continue;
    const int64_t whole = pairs_an_epoch(subcorpus) / (subcorpus.end - subcorpus.begin);
    auto extra = static_cast<uint64_t>(pairs_an_epoch(subcorpus) % (subcorpus.end - subcorpus.begin));
    total += pairs_an_epoch(subcorpus);
    for (int64_t pair = subcorpus.begin; pair < subcorpus.end; ++pair) {
      const bool drawn = extra > 0 && random.below(subcorpus.end - pair) < extra;
      extra -= drawn ? 1 : 0;
      std::fill_n(std::back_inserter(by_length[corpus_->target_length(pair)]), whole + (drawn ? 1 : 0), pair);
    }
  }
  std::vector<Item> items;
  items.reserve(total);
  for (int length = 0; length < std::ssize(by_length); ++length) {
    random.shuffle(by_length[length]);
    for (const uint32_t pair : by_length[length]) items.push_back({pair, length});
  }
  return items;
}

void BatchStream::plan(int64_t epoch) {
  Random random(mix(options_.seed, epoch));
  items_ = std::vector<Item>();
  const std::vector<Item> sorted = draw_items(random);
  items_ = shuffle_runs(sorted, std::min<size_t>(batches_per_epoch_ * options_.runs, sorted.size()), random);
  cuts_ = even_cuts(items_, batches_per_epoch_);
  epoch_ = epoch;
}

// A pair stays as it is if the change would give it an unknown piece, or pass the corpus's longest or the batch's
// limit.
void BatchStream::add_noise(Pair& pair, int64_t number, uint64_t key, int& spare_tokens) const {
  Random random(key);
  const bool disturbs = random.uniform() < options_.noise_share;
  // A few pairs keep their markup, for users of --verbatim and of exported models.
  const bool hides = noise_->may_have_markup(pair.source) && random.below(4) > 0;
  if (!disturbs && !hides) return;
  const Tokenizers& tokenizers =
      std::ranges::upper_bound(corpus_->subcorpora(), number, {}, &Corpus::Subcorpus::end)->tokenizers;
  const auto text_of = [](const Tokenizer& side, std::span<const int> ids) {
    return side.decode(ids.subspan(side.frame_size() - (side.frame().tag_after ? 1 : 0)));
  };
  std::string source = text_of(tokenizers.source(), pair.source);
  std::string target = text_of(tokenizers.target(), pair.target);
  if (!(hides && noise_->hide_markup(source, target, random)) && !(disturbs && noise_->disturb(source, target, random)))
    return;

  Pair changed{tokenizers.source().encode(source), tokenizers.target().encode(target)};
  const auto fits = [](const Tokenizer& side, const std::vector<int>& ids, const Lengths& lengths) {
    return std::ssize(ids) > side.frame_size() + 1 && std::ssize(ids) <= lengths.longest &&
           std::ranges::count(ids, side.unknown()) == 0;
  };
  const auto growth = static_cast<int>(std::ssize(changed.target) - std::ssize(pair.target));
  if (growth > spare_tokens || !fits(tokenizers.source(), changed.source, corpus_->facts().source) ||
      !fits(tokenizers.target(), changed.target, corpus_->facts().target))
    return;
  spare_tokens -= growth;
  pair = std::move(changed);
}

// A side keeps its usual split where the drawn one would pass the length filter's limit, or the batch's.
void BatchStream::resample(Pair& pair, uint64_t key, int& spare_tokens) const {
  const Tokenizers& tokenizers = corpus_->tokenizers();
  std::vector<int> source = tokenizers.source().resample(pair.source, options_.sampling, mix(key, 0));
  std::vector<int> target = tokenizers.target().resample(pair.target, options_.sampling, mix(key, 1));
  if (std::ssize(source) <= corpus_->max_length() + 1) pair.source = std::move(source);
  const auto growth = static_cast<int>(std::ssize(target) - std::ssize(pair.target));
  if (std::ssize(target) > corpus_->max_length() + 1 || growth > spare_tokens) return;
  spare_tokens -= growth;
  pair.target = std::move(target);
}

}  // namespace heed
