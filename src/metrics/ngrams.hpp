#pragma once

#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace heed {

/// Gives each distinct word one symbol, so that a sequence of words can be matched like a string of characters.
class WordSymbols {
 public:
  std::u32string encode(std::span<const std::u32string_view> words);

 private:
  std::unordered_map<std::u32string, char32_t> symbols_;
};

/// Holds the distinct n-grams of a hypothesis, as a trie whose edges lie in one hash table.
class Ngrams {
 public:
  /// There is one count for each of the hypothesis's n-grams.
  using Counts = std::vector<int>;

  Ngrams(std::u32string_view hypothesis, int max_order);

  Counts count_in(std::u32string_view reference) const;
  /// Counts, for each order from 1, the hypothesis's n-grams that are found, each at most as often as `limits` says.
  std::vector<int> matches(const Counts& limits) const;

 private:
  static constexpr int root = 0;
  struct Edge {
    int parent = root;
    char32_t symbol = 0;
    /// The root is nobody's child, so it marks a free slot.
    int child = root;
  };

  size_t slot(int parent, char32_t symbol) const;

  int max_order_;
  std::vector<Edge> edges_;
  std::vector<int> orders_{0};
  Counts counts_{0};
};

/// Counts the n-grams of this order in a sequence of this length.
inline double ngram_count(size_t length, size_t order) {
  return length < order ? 0 : static_cast<double>(length - order + 1);
}

}  // namespace heed
