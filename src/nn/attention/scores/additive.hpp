#pragma once

#include "nn/attention/score.hpp"

namespace heed {

/// Computes v' tanh(W h + U q), which is also v' tanh([W U] [h; q]). W and U are [hidden, d] (Bahdanau et al. 2015).
class AdditiveScore final : public Score {
 public:
  AdditiveScore(const ParameterScope& scope, const ScoreConfig& config)
      : w_(scope / "key", config.dim, config.hidden, Bias::without),
        u_(scope / "query", config.dim, config.hidden, Bias::without),
        v_(scope, config.hidden) {}

  Var prepare(Context& context, const Var& keys) const override { return w_(context, keys); }
  Var score(Context& context, const Var& queries, const Var& w_h, const PairList& pairs) const override {
    return pair_additive(context, u_(context, queries), w_h, v_.vector(context), pairs);
  }

 private:
  Linear w_;
  Linear u_;
  Projection v_;
};

}  // namespace heed
