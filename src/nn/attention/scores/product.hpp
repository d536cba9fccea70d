#pragma once

#include "nn/attention/score.hpp"

namespace heed {

/// Computes v' tanh(W (h * q)), where W is [hidden, d]. This takes a matrix product over all P pairs, so it is slow.
class ProductScore final : public Score {
 public:
  ProductScore(const ParameterScope& scope, const ScoreConfig& config)
      : w_(scope / "hidden", config.dim, config.hidden, Bias::without),
        v_(scope, config.hidden),
        pair_floats_(config.dim + config.hidden) {}

  Var score(Context& context, const Var& queries, const Var& keys, const PairList& pairs) const override {
    return v_(context, w_(context, pair_product(context, queries, keys, pairs), Activation::tanh));
  }
  ScoreTraits traits() const override { return {.pair_floats = pair_floats_}; }

 private:
  Linear w_;
  Projection v_;
  int pair_floats_;
};

}  // namespace heed
