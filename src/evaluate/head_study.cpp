#include "evaluate/head_study.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/progress_bar.hpp"
#include "metrics/bleu.hpp"

namespace heed {
namespace {

/// Sums what one head does over many pairs.
struct HeadTally {
  double queries = 0;
  std::map<int, int> offsets;
  AlignmentScore writing;
  AlignmentScore reading;
  /// The pairs come in any order, and so their bits are summed at the end.
  std::map<size_t, double> bits;

  void add(size_t pair, const AttentionMap& map, int head) {
    double own_bits = 0;
    for (int query = 0; query < map.queries; ++query, ++queries) {
      const auto row =
          std::span(map.weights).subspan(static_cast<size_t>(head * map.queries + query) * map.keys, map.keys);
      own_bits += entropy_in_bits(row);
      ++offsets[static_cast<int>(std::ranges::max_element(row) - row.begin()) - query];
    }
    bits[pair] = own_bits;
  }

  void fill(HeadFacts& facts, bool has_gold) const {
    for (const auto& [pair, own] : bits) facts.entropy += own / queries;
    const auto usual = std::ranges::max_element(offsets, {}, &std::pair<const int, int>::second);
    facts.offset = usual->first;
    facts.positional = usual->second / queries;
    if (!has_gold || facts.kind != AttentionKind::cross) return;
    facts.aer_writing = writing.error_rate();
    facts.aer_reading = reading.error_rate();
  }
};

void watch_heads(const TextTranslator& translator, const TestSet& test, std::span<const GoldLinks> gold,
                 HeadStudy& study) {
  std::vector<HeadTally> tallies(study.heads.size());
  AlignmentScore together;
  std::mutex mutex;
  translator.attend_words(pairs_of(test), [&](size_t pair, const WordAttention& attention) {
    const std::scoped_lock lock(mutex);
    auto tally = tallies.begin();
    for (const AttentionMap& map : attention.maps) {
      for (int head = 0; head < map.heads; ++head, ++tally) {
        tally->add(pair, map, head);
        if (gold.empty() || map.kind != AttentionKind::cross) continue;
        tally->writing.add(likeliest_links(attention.of_head(map, head, 0)), gold[pair]);
        tally->reading.add(likeliest_links(attention.of_head(map, head, 1)), gold[pair]);
      }
    }
    if (!gold.empty()) together.add(one_way_links(attention.of_all_heads()), gold[pair]);
  });
  if (tallies[0].queries == 0)
    refuse("{} has no pair with text on both sides and at most {} pieces on each", test.name, longest_aligned);
  for (size_t head = 0; head < tallies.size(); ++head) tallies[head].fill(study.heads[head], !gold.empty());
  if (!gold.empty()) study.aer = together.error_rate();
}

}  // namespace

HeadStudy study_heads(const Path& model, LoadSettings loading, const TestSet& test, std::span<const GoldLinks> gold,
                      BleuTokenizer tokenizer) {
  const Bleu bleu({.tokenizer = tokenizer});
  HeadStudy study{
      .test_name = test.name, .sentences = test.lines.size(), .bleu_signature = bleu.signature(test.references.size())};
  double whole_loss = 0;
  {
    const auto whole = load_translator(model, loading);
    study.model = whole->config().output.string();
    for (const Head& head : heads_of(whole->config().model)) study.heads.push_back({head});
    whole_loss = measure_loss(*whole, test);
    if (!std::isfinite(whole_loss))
      refuse("the loss of {} is not finite, so its heads cannot be compared", study.model);
    watch_heads(*whole, test, gold, study);
  }

  const size_t count = study.heads.size();
  log::info("masking each of {} heads, on {} sentences", count, study.sentences);
  ProgressBar bar;
  const auto without = [&](std::vector<Head> heads, double share) {
    if (bar.due()) bar.draw(share, fmt::format("{} of {} heads masked", heads.size(), count));
    loading.masked_heads = std::move(heads);
    // Loading says the same each time.
    const log::Redirect silence([](log::Level, std::string_view) {});
    return load_translator(model, loading);
  };
  for (size_t head = 0; head < count; ++head) {
    const auto translator = without({study.heads[head]}, static_cast<double>(head) / static_cast<double>(count));
    study.heads[head].loss_increase = measure_loss(*translator, test, {.warn = false}) - whole_loss;
  }

  log::info("translating with fewer and fewer heads");
  std::vector<HeadFacts> ranked = study.heads;
  std::ranges::stable_sort(ranked, {}, &HeadFacts::loss_increase);
  const size_t stages = std::min<size_t>(count, 10);
  for (size_t stage = 0; stage <= stages; ++stage) {
    const std::span removed(ranked.data(), stage * count / stages);
    const auto translator =
        without({removed.begin(), removed.end()}, static_cast<double>(stage) / static_cast<double>(stages + 1));
    const std::vector<std::string> lines =
        translate_set(*translator, test, {.search = translator->config().decoding}, {.warn = false});
    study.pruning.push_back(
        {removed.size(), bleu.corpus_score(lines, test.references), measure_loss(*translator, test, {.warn = false})});
  }
  return study;
}

}  // namespace heed
