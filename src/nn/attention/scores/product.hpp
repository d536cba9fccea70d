#pragma once

#include "nn/attention/score.hpp"

namespace heed {

/// v' tanh(W (h * q)): the one score that needs a matrix product for each pair.
class ProductScore final : public Score {
 public:
  ProductScore(const ParameterScope& scope, const ScoreShape& shape)
      : w_(scope / "hidden", shape.dim, shape.hidden, Bias::without), v_(scope, shape.hidden) {}

  Var score(Context& context, const Var& queries, const Var& keys, const PairList& pairs) const override {
    return v_(context, w_(context, pair_product(context, queries, keys, pairs), Activation::tanh));
  }

 private:
  Linear w_;
  Projection v_;
};

}  // namespace heed
