#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <utility>

namespace heed {

/// Derives an independent key from `key` and `value`, with the SplitMix64 finaliser (Steele et al. 2014).
constexpr uint64_t mix(uint64_t key, uint64_t value) {
  uint64_t bits = key + 0x9e3779b97f4a7c15ULL * (value + 1);
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9ULL;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebULL;
  return bits ^ (bits >> 31U);
}

/// A counter-based generator. Unlike <random>'s distributions, it gives the same numbers with every standard library.
class Random {
 public:
  explicit Random(uint64_t seed) : key_(mix(0, seed)) {}

  uint64_t bits() { return mix(key_, count_++); }
  /// Draws from [0, 1).
  double uniform() { return static_cast<double>(bits() >> 11U) * 0x1p-53; }
  /// Draws from [0, bound).
  uint64_t below(uint64_t bound) { return bits() % bound; }
  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  template <typename Range>
  void shuffle(Range&& items) {
    for (auto left = items.size(); left > 1; --left) std::swap(items[left - 1], items[below(left)]);
  }

 private:
  uint64_t key_;
  uint64_t count_ = 0;
};

}  // namespace heed
