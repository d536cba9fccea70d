#include "translate/memory.hpp"

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>

#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/log.hpp"
#include "text/clean.hpp"
#include "text/unicode.hpp"
#include "text/words.hpp"

namespace heed {
namespace {

std::vector<uint32_t> hashed_words(std::string_view text) {
  const std::string small = lowercase(text);
  std::vector<uint32_t> words;
  for (const Stretch& word : split_words(small)) words.push_back(static_cast<uint32_t>(hash(word.of(small))));
  return words;
}

/// Counts the insertions, deletions and replacements, or returns more than `most` as soon as it is sure to be.
size_t edit_distance(std::span<const uint32_t> one, std::span<const uint32_t> other, size_t most) {
  std::vector<size_t> row(other.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const uint32_t word : one) {
    size_t diagonal = row[0]++;
    for (size_t at = 1; at < row.size(); ++at) {
      diagonal =
          std::exchange(row[at], std::min({row[at] + 1, row[at - 1] + 1, diagonal + (word == other[at - 1] ? 0 : 1)}));
    }
    if (std::ranges::min(row) > most) return most + 1;
  }
  return row.back();
}

}  // namespace

Memory::Memory(const AidFile& aid, const Languages& languages) {
  const Path& file = aid.path;
  int64_t replaced = 0;
  aid.read(languages, [&](const TextPair& pair) {
    if (is_blank(pair.source) || is_blank(pair.target)) return;
    const auto [place, is_new] = by_source_.try_emplace(clean_text(pair.source), entries_.size());
    const std::string target(trim(as_one_line(pair.target)));
    if (!is_new) {
      replaced += std::exchange(entries_[place->second].target, target) == target ? 0 : 1;
      return;
    }
    entries_.push_back({&place->first, target, hashed_words(place->first)});
    for (const uint32_t word : entries_.back().words) {
      std::vector<uint32_t>& list = by_word_[word];
      if (list.empty() || list.back() != place->second) list.push_back(place->second);
    }
  });
  if (entries_.empty()) refuse("there is no pair with text on both sides in {}", file.string());
  log::info(
      "{}: sentences: {}{}", file.string(), entries_.size(),
      replaced > 0 ? fmt::format("; {} translations give way to a later one of the same sentence", replaced) : "");
}

std::optional<MemoryMatch> Memory::find(std::string_view text) const {
  const auto found = by_source_.find(clean_text(text));
  if (found == by_source_.end()) return {};
  return MemoryMatch{found->first, entries_[found->second].target};
}

std::optional<MemoryMatch> Memory::find_near(std::string_view text) const {
  const std::vector<uint32_t> words = hashed_words(clean_text(text));
  // A near match keeps most of the words, so it has one of any few. The rarest have the shortest lists.
  std::vector<std::span<const uint32_t>> lists;
  for (const uint32_t word : words) {
    const auto found = by_word_.find(word);
    lists.push_back(found == by_word_.end() ? std::span<const uint32_t>() : found->second);
  }
  std::ranges::sort(lists, {}, [](auto list) { return list.size(); });
  lists.resize(std::min(lists.size(), words.size() * (100 - least_similarity) / 100 + 1));
  std::vector<uint32_t> candidates;
  for (const auto list : lists) candidates.insert(candidates.end(), list.begin(), list.end());
  std::ranges::sort(candidates);
  candidates.erase(std::unique(candidates.begin(), candidates.end()), candidates.end());

  std::optional<MemoryMatch> best;
  for (const uint32_t candidate : candidates) {
    const Entry& entry = entries_[candidate];
    const size_t longer = std::max(words.size(), entry.words.size());
    const size_t most = longer * (100 - (best ? best->similarity : least_similarity)) / 100;
    if (longer - std::min(words.size(), entry.words.size()) > most) continue;
    const size_t edits = edit_distance(words, entry.words, most);
    if (edits <= most)
      best = {*entry.source, entry.target, std::min(99, static_cast<int>(100 * (longer - edits) / longer))};
  }
  return best;
}

}  // namespace heed
