#pragma once

#include "nn/attention/score.hpp"

namespace heed {

/// Computes -|q - h|^2 / sqrt(d), so the nearest key scores best. q, h and their gap are [P, d].
class DistanceScore final : public Score {
 public:
  DistanceScore(const ParameterScope& /*scope*/, const ScoreConfig& config) : dim_(static_cast<float>(config.dim)) {}

  Var score(Context& context, const Var& queries, const Var& keys, const PairList& pairs) const override {
    const Var q = gather(context, queries, pairs.queries(context));
    const Var h = gather(context, keys, pairs.keys);
    const Var gap = subtract(context, q, h);
    return scale(context, sum_columns(context, multiply(context, gap, gap)), -1 / std::sqrt(dim_));
  }
  ScoreTraits traits() const override { return {.pair_floats = 2 * static_cast<int>(dim_)}; }

 private:
  float dim_;
};

}  // namespace heed
