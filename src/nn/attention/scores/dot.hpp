#pragma once

#include <cmath>

#include "nn/attention/score.hpp"

namespace heed {

/// q . h
class DotScore final : public Score {
 public:
  DotScore(const ParameterScope& /*scope*/, const ScoreShape& /*shape*/) {}

  Var score(Context& context, const Var& queries, const Var& keys, const PairList& pairs) const override {
    return pair_dot(context, queries, keys, pairs);
  }
  std::optional<float> dot_scale() const override { return 1; }
};

/// q . h / sqrt(d)
class ScaledDotScore final : public Score {
 public:
  ScaledDotScore(const ParameterScope& /*scope*/, const ScoreShape& shape)
      : scale_(1 / std::sqrt(static_cast<float>(shape.dim))) {}

  Var score(Context& context, const Var& queries, const Var& keys, const PairList& pairs) const override {
    return scale(context, pair_dot(context, queries, keys, pairs), scale_);
  }
  std::optional<float> dot_scale() const override { return scale_; }

 private:
  float scale_;
};

}  // namespace heed
