#include "data/pair_index.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/random.hpp"
#include "text/clean.hpp"

namespace heed {
namespace {

size_t footprint(const TextPair& pair) {
  // This is fixed, because the sample, and so the tokenizer, depends on it.
  constexpr size_t overhead = 72;
  return pair.source.size() + pair.target.size() + overhead;
}

uint32_t root_of(std::vector<uint32_t>& parents, uint32_t member) {
  while (parents[member] != member) member = parents[member] = parents[parents[member]];
  return member;
}

}  // namespace

uint64_t PairIndex::add(TextPair& pair) {
  if (hashes_.size() == UINT32_MAX) refuse("the training data has over {} pairs, which is the limit", UINT32_MAX);
  const auto number = static_cast<uint32_t>(hashes_.size());
  const Hashes& hashes = hashes_.emplace_back(Hashes{hash(pair.source), hash(with_plain_spaces(pair.target))});
  const uint64_t both = mix(hashes.source, hashes.target);
  held_out_.push_back(false);
  if (std::max(pair.source.size(), pair.target.size()) > longest_sample_sentence) {
    ++unsampled_;
  } else if (both < sample_ceiling_ && !sample_.contains(both)) {
    sample_bytes_ += footprint(pair);
    sample_.emplace(both, Sampled{number, std::move(pair)});
  }
  while (sample_bytes_ > sample_budget_) {
    const auto highest = std::prev(sample_.end());
    sample_ceiling_ = highest->first;
    sample_bytes_ -= footprint(highest->second.pair);
    sample_.erase(highest);
  }
  return both;
}

// Calls visit(earlier, later) along each chain of pairs that have one key.
template <typename Key, typename Visit>
void PairIndex::for_equal_neighbours(const Key& key, const Visit& visit) const {
  constexpr uint64_t passes = 4;  // Sorting a share of the keys at a time bounds the memory.
  std::vector<std::pair<uint64_t, uint32_t>> keyed;
  for (uint64_t pass = 0; pass < passes; ++pass) {
    keyed.clear();
    uint32_t number = 0;
    for (const Hashes& hashes : hashes_) {
      if (key(hashes) % passes == pass) keyed.emplace_back(key(hashes), number);
      ++number;
    }
    std::ranges::sort(keyed);
    for (size_t at = 1; at < keyed.size(); ++at) {
      if (keyed[at].first == keyed[at - 1].first) visit(keyed[at - 1].second, keyed[at].second);
    }
  }
}

int64_t PairIndex::find_duplicates() {
  duplicate_.assign(hashes_.size(), false);
  for_equal_neighbours([](const Hashes& hashes) { return mix(hashes.source, hashes.target); },
                       [&](uint32_t /*earlier*/, uint32_t later) { duplicate_[later] = true; });
  return std::count(duplicate_.begin(), duplicate_.end(), true);
}

// Gives each pair the first of those that it is linked to by shared sentences.
std::vector<uint32_t> PairIndex::groups() const {
  std::vector<uint32_t> parents(hashes_.size());
  std::iota(parents.begin(), parents.end(), 0);
  const auto join = [&](uint32_t one, uint32_t other) {
    one = root_of(parents, one);
    other = root_of(parents, other);
    parents[std::max(one, other)] = std::min(one, other);
  };
  for_equal_neighbours([](const Hashes& hashes) { return hashes.source; }, join);
  for_equal_neighbours([](const Hashes& hashes) { return hashes.target; }, join);
  for (uint32_t& parent : parents) parent = parents[parent];
  return parents;
}

PairIndex::Split PairIndex::hold_out(int64_t most) {
  constexpr int64_t share = 20;
  const int64_t wanted = std::min(most, std::count(duplicate_.begin(), duplicate_.end(), false) / share);
  const std::vector<uint32_t> group = groups();
  std::vector<uint32_t> members(group.size());
  std::vector<uint32_t> distinct_members(group.size());
  for (size_t number = 0; number < group.size(); ++number) {
    ++members[group[number]];
    distinct_members[group[number]] += duplicate_[number] ? 0 : 1;
  }

  // A large group would crowd the validation set, or take much from training.
  Split split;
  std::vector<bool> chosen(group.size());
  int64_t taken = 0;
  for (const auto& [key, sampled] : sample_) {
    const uint32_t root = group[sampled.number];
    if (taken >= wanted || chosen[root]) continue;
    chosen[root] = distinct_members[root] <= std::max<int64_t>(wanted / 10, 4) && members[root] <= size() / 5;
    taken += chosen[root] ? distinct_members[root] : 0;
  }
  for (size_t number = 0; number < group.size(); ++number) {
    held_out_[number] = chosen[group[number]];
    if (held_out_[number]) split.held_out.push_back(static_cast<int64_t>(number));
  }
  for (const auto& [key, sampled] : sample_) {
    if (held_out_[sampled.number]) split.valid.push_back(sampled.pair);
  }
  return split;
}

int64_t PairIndex::overlap(const std::vector<TextPair>& pairs) const {
  if (pairs.empty()) return 0;
  std::vector<Hashes> asked;
  std::unordered_map<uint64_t, bool> source_seen;
  std::unordered_map<uint64_t, bool> target_seen;
  for (const TextPair& pair : pairs) {
    asked.push_back({hash(clean_text(pair.source)), hash(clean_text(pair.target))});
    source_seen[asked.back().source] = target_seen[asked.back().target] = false;
  }
  size_t number = 0;
  for (const Hashes& hashes : hashes_) {
    if (held_out_[number++]) continue;
    if (const auto found = source_seen.find(hashes.source); found != source_seen.end()) found->second = true;
    if (const auto found = target_seen.find(hashes.target); found != target_seen.end()) found->second = true;
  }
  return std::ranges::count_if(
      asked, [&](const Hashes& hashes) { return source_seen[hashes.source] || target_seen[hashes.target]; });
}

TextSample PairIndex::sample() const {
  TextSample result;
  for (const auto& [key, sampled] : sample_) {
    if (held_out_[sampled.number]) continue;
    result.source.push_back(sampled.pair.source);
    result.target.push_back(sampled.pair.target);
  }
  return result;
}

}  // namespace heed
