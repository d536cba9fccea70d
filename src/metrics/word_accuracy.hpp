#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <unordered_map>

#include "metrics/bleu_tokenizers.hpp"

// This is the word accuracy by frequency of compare-mt (Neubig et al. 2019). Words are BLEU's tokens.
namespace heed {

/// Each group holds the words that are at least this frequent, and too rare for the next.
inline constexpr std::array<int64_t, 7> frequency_groups{0, 1, 2, 5, 10, 100, 1000};

class WordCounts {
 public:
  explicit WordCounts(BleuTokenizer tokenizer) : tokenizer_(tokenizer) {}

  void add(std::string_view line);

  struct Matches {
    double in_output = 0;
    double in_reference = 0;
    double in_both = 0;

    /// This is in percent, and NaN if neither side has a word.
    double f_measure() const { return 200 * in_both / (in_output + in_reference); }
  };
  /// Counts the words of each of frequency_groups. A word matches at most as often as its sentence's reference has it.
  std::array<Matches, frequency_groups.size()> matches(std::span<const std::string> hypotheses,
                                                       std::span<const std::string> references) const;

 private:
  BleuTokenizer tokenizer_;
  std::unordered_map<std::u32string, int64_t> counts_;
};

}  // namespace heed
