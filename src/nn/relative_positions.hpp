#pragma once

#include <vector>

#include "nn/positions.hpp"

// These schemes act inside self-attention, where they tell only how far apart two tokens are.
namespace heed {

/// Turns each pair (x[m], x[m + d/2]) of a query and of a key by the angle p / 10000^(2m/d), where p is the token's
/// position (Su et al. 2021).
class RotaryPositions final : public PositionScheme {
 public:
  RotaryPositions(const ParameterScope& /*scope*/, const LayerConfig& config)
      : angles_(config.stack.head_width(config.model.dim)) {}

  Var transform(Context& context, const Var& x, const Indices& positions) const override {
    return rotate(context, x, angles_.at(context, positions));
  }

 private:
  Sinusoids angles_;
};

/// Adds -s |i - j| to the score of query i and key j (Press, Smith and Lewis 2022). For head h of H, counted from 1,
///   s = 2^(-8 h / H)              if the key is to the left, as in the paper
///   s = 2^(-8 (H - h + 1/2) / H)  if it is to the right
/// With equal slopes an encoder could not tell a sentence from its reverse.
class AlibiPositions final : public PositionScheme {
 public:
  AlibiPositions(const ParameterScope& scope, const LayerConfig& config);
  Var bias(Context& context, AttentionMask& mask) const override;

 private:
  std::vector<float> left_slopes_;
  std::vector<float> right_slopes_;
};

/// Adds a learned number for each head and each bucket of j - i (Raffel et al. 2020). Short distances have a bucket
/// each, and longer ones share buckets that grow with the logarithm. An encoder gives half of the buckets to each side.
class RelativePositions final : public PositionScheme {
 public:
  static constexpr int buckets = 32;
  /// All distances from this one on share the last bucket.
  static constexpr int max_distance = 128;

  RelativePositions(const ParameterScope& scope, const LayerConfig& config);
  Var bias(Context& context, AttentionMask& mask) const override;

 private:
  /// This is [buckets, heads].
  Parameter table_;
  /// This has the bucket of each j - i from -max_distance to max_distance.
  std::vector<int> bucket_of_;
};

}  // namespace heed
