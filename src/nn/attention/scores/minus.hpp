#pragma once

#include "nn/attention/score.hpp"

namespace heed {

/// Computes v' tanh(W (h - q)) as v' tanh(W h - W q), so that no product is taken for each pair. W is [hidden, d].
class MinusScore final : public Score {
 public:
  MinusScore(const ParameterScope& scope, const ScoreConfig& config)
      : w_(scope / "hidden", config.dim, config.hidden, Bias::without), v_(scope, config.hidden) {}

  Var prepare(Context& context, const Var& keys) const override { return w_(context, keys); }
  Var score(Context& context, const Var& queries, const Var& w_h, const PairList& pairs) const override {
    return pair_additive(context, scale(context, w_(context, queries), -1), w_h, v_.vector(context), pairs);
  }

 private:
  Linear w_;
  Projection v_;
};

}  // namespace heed
