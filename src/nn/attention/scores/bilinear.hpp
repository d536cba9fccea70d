#pragma once

#include "nn/attention/score.hpp"

namespace heed {

/// Computes h' W q as q . (W' h), so that the product is taken once a key. The stored matrix is W', which is [d, d].
class BilinearScore final : public Score {
 public:
  BilinearScore(const ParameterScope& scope, const ScoreConfig& config)
      : key_(scope / "key", config.dim, config.dim, Bias::without) {}

  Var prepare(Context& context, const Var& keys) const override { return key_(context, keys); }
  Var score(Context& context, const Var& queries, const Var& w_h, const PairList& pairs) const override {
    return pair_dot(context, queries, w_h, pairs);
  }

 private:
  Linear key_;
};

}  // namespace heed
