#pragma once

#include <cmath>

#include "nn/attention/score.hpp"

namespace heed {

/// Computes q . h (Luong et al. 2015).
class DotScore final : public Score {
 public:
  DotScore(const ParameterScope& /*scope*/, const ScoreConfig& /*config*/) {}

  Var score(Context& context, const Var& queries, const Var& keys, const PairList& pairs) const override {
    return pair_dot(context, queries, keys, pairs);
  }
  std::optional<float> dot_scale() const override { return 1; }
};

/// Computes q . h / sqrt(d), whose variance does not grow with d (Vaswani et al. 2017).
class ScaledDotScore final : public Score {
 public:
  ScaledDotScore(const ParameterScope& /*scope*/, const ScoreConfig& config)
      : scale_(1 / std::sqrt(static_cast<float>(config.dim))) {}

  Var score(Context& context, const Var& queries, const Var& keys, const PairList& pairs) const override {
    return scale(context, pair_dot(context, queries, keys, pairs), scale_);
  }
  std::optional<float> dot_scale() const override { return scale_; }

 private:
  float scale_;
};

}  // namespace heed
