#include "metrics/word_accuracy.hpp"

#include <algorithm>

#include "metrics/characters.hpp"

namespace heed {
namespace {

void count_words(std::string_view line, BleuTokenizer tokenizer, std::unordered_map<std::u32string, int64_t>& counts) {
  const std::u32string separated = separate_tokens(characters::decode(line), tokenizer);
  for (const std::u32string_view word : characters::split(separated)) ++counts[std::u32string(word)];
}

}  // namespace

void WordCounts::add(std::string_view line) { count_words(line, tokenizer_, counts_); }

auto WordCounts::matches(std::span<const std::string> hypotheses, std::span<const std::string> references) const
    -> std::array<Matches, frequency_groups.size()> {
  std::array<Matches, frequency_groups.size()> groups;
  const auto group_of = [&](const std::u32string& word) -> Matches& {
    const auto known = counts_.find(word);
    const int64_t count = known == counts_.end() ? 0 : known->second;
    return groups[std::ranges::upper_bound(frequency_groups, count) - frequency_groups.begin() - 1];
  };
  for (size_t sentence = 0; sentence < hypotheses.size(); ++sentence) {
    std::unordered_map<std::u32string, int64_t> written;
    std::unordered_map<std::u32string, int64_t> wanted;
    count_words(hypotheses[sentence], tokenizer_, written);
    count_words(references[sentence], tokenizer_, wanted);
    for (const auto& [word, count] : written) group_of(word).in_output += static_cast<double>(count);
    for (const auto& [word, count] : wanted) {
      Matches& group = group_of(word);
      group.in_reference += static_cast<double>(count);
      group.in_both += static_cast<double>(std::min(count, written[word]));
    }
  }
  return groups;
}

}  // namespace heed
