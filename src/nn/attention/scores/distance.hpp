#pragma once

#include "nn/attention/score.hpp"

namespace heed {

/// -|q - h|^2 / sqrt(d): a key is the better the nearer it is.
class DistanceScore final : public Score {
 public:
  DistanceScore(const ParameterScope& /*scope*/, const ScoreShape& shape) : dim_(static_cast<float>(shape.dim)) {}

  Var score(Context& context, const Var& queries, const Var& keys, const PairList& pairs) const override {
    const Var q = gather(context, queries, pairs.queries(context));
    const Var h = gather(context, keys, pairs.keys);
    const Var gap = subtract(context, q, h);
    return scale(context, sum_columns(context, multiply(context, gap, gap)), -1 / std::sqrt(dim_));
  }

 private:
  float dim_;
};

}  // namespace heed
