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
  ScoreTraits traits() const override { return {.dot_scale = 1, .prepares = false}; }
};

/// Computes q . h / sqrt(d), whose variance does not grow with d (Vaswani et al. 2017).
class ScaledDotScore final : public Score {
 public:
  ScaledDotScore(const ParameterScope& /*scope*/, const ScoreConfig& config)
      : scale_(1 / std::sqrt(static_cast<float>(config.dim))) {}

  Var score(Context& context, const Var& queries, const Var& keys, const PairList& pairs) const override {
    return scale(context, pair_dot(context, queries, keys, pairs), scale_);
  }
  ScoreTraits traits() const override { return {.dot_scale = scale_, .prepares = false}; }

 private:
  float scale_;
};

}  // namespace heed
