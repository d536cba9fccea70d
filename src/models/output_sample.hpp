#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace heed {

/// Lists the pieces that one update's softmax runs over: all targets of its batch, and a share of the others. Each of
/// those stands for 1 / share pieces, so the softmax's sum is right on average. See Jean et al. 2015.
class OutputSample {
 public:
  /// `share` is above 0 and up to 1.
  OutputSample(int vocabulary, float share);

  /// The same targets and key give the same sample.
  void draw(std::span<const int> targets, uint64_t key);

  std::span<const int> pieces() const { return pieces_; }
  /// Returns the logarithm of how many pieces each of pieces() stands for.
  std::span<const float> log_weights() const { return log_weights_; }
  /// Returns where a target of the batch is in pieces().
  int place_of(int target) const { return places_[target]; }

 private:
  float share_;
  std::vector<int> pieces_;
  std::vector<float> log_weights_;
  std::vector<int> places_;
};

}  // namespace heed
