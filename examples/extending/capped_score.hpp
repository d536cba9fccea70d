#pragma once

#include <cmath>

#include "nn/attention/score.hpp"

namespace heed {

/// Computes cap * tanh(q . h / (cap * sqrt(d))), a scaled dot product that never leaves [-cap, cap].
class CappedScore final : public Score {
 public:
  CappedScore(const ParameterScope& /*scope*/, const ScoreConfig& config)
      : root_d_(std::sqrt(static_cast<float>(config.dim))) {}

  Var score(Context& context, const Var& queries, const Var& keys, const PairList& pairs) const override {
    const Var dots = pair_dot(context, queries, keys, pairs);  // [P, 1]
    const Var squashed = apply(context, Activation::tanh, scale(context, dots, 1 / (cap * root_d_)));
    return scale(context, squashed, cap);
  }

 private:
  static constexpr float cap = 5;
  float root_d_;
};

}  // namespace heed
