#pragma once

#include "nn/attention/score.hpp"

namespace heed {

/// Stands for no attention: equal scores make the context the mean of the values.
class NoScore final : public Score {
 public:
  NoScore(const ParameterScope& /*scope*/, const ScoreConfig& /*config*/) {}

  Var score(Context& context, const Var& /*queries*/, const Var& /*keys*/, const PairList& pairs) const override {
    return constant(context, pairs.count(), 1, 0);
  }
};

}  // namespace heed
