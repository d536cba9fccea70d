#include "metrics/ngrams.hpp"

#include <algorithm>
#include <bit>

#include "base/random.hpp"

namespace heed {

std::u32string WordSymbols::encode(std::span<const std::u32string_view> words) {
  std::u32string encoded;
  for (const std::u32string_view word : words) {
    encoded += symbols_.try_emplace(std::u32string(word), static_cast<char32_t>(symbols_.size())).first->second;
  }
  return encoded;
}

Ngrams::Ngrams(std::u32string_view hypothesis, int max_order)
    : max_order_(max_order), edges_(std::bit_ceil(2 * hypothesis.size() * max_order + 1)) {
  for (size_t start = 0; start < hypothesis.size(); ++start) {
    int node = root;
    for (const char32_t symbol : hypothesis.substr(start, max_order_)) {
      Edge& edge = edges_[slot(node, symbol)];
      if (edge.child == root) {
        edge = {.parent = node, .symbol = symbol, .child = static_cast<int>(counts_.size())};
        orders_.push_back(orders_[node] + 1);
        counts_.push_back(0);
      }
      node = edge.child;
      ++counts_[node];
    }
  }
}

Ngrams::Counts Ngrams::count_in(std::u32string_view reference) const {
  Counts counts(counts_.size());
  for (size_t start = 0; start < reference.size(); ++start) {
    int node = root;
    for (const char32_t symbol : reference.substr(start, max_order_)) {
      node = edges_[slot(node, symbol)].child;
      if (node == root) break;
      ++counts[node];
    }
  }
  return counts;
}

std::vector<int> Ngrams::matches(const Counts& limits) const {
  std::vector<int> found(max_order_);
  for (size_t node = root + 1; node < counts_.size(); ++node) {
    found[orders_[node] - 1] += std::min(counts_[node], limits[node]);
  }
  return found;
}

size_t Ngrams::slot(int parent, char32_t symbol) const {
  const size_t mask = edges_.size() - 1;
  for (size_t index = mix(parent, symbol) & mask;; index = (index + 1) & mask) {
    const Edge& edge = edges_[index];
    if (edge.child == root || (edge.parent == parent && edge.symbol == symbol)) return index;
  }
}

}  // namespace heed
