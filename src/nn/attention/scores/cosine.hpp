#pragma once

#include "nn/attention/score.hpp"

namespace heed {

/// Computes g (q . h) / (|q| |h|) with one learned g, which is known as QK-norm (Henry et al. 2020).
class CosineScore final : public Score {
 public:
  CosineScore(const ParameterScope& scope, const ScoreConfig& config)
      : g_(scope.add("gain", 1, 1, ParameterKind::vector, {.mean = config.attention.cosine_gain})) {}

  Var prepare(Context& context, const Var& keys) const override { return unit_rows(context, keys); }
  Var prepare_queries(Context& context, const Var& queries) const override {
    const Var g = gather(context, context[g_], context.counting(queries.rows(), /*step=*/0));  // [Q, 1]
    return multiply(context, unit_rows(context, queries), g);
  }
  Var score(Context& context, const Var& queries, const Var& keys, const PairList& pairs) const override {
    return pair_dot(context, queries, keys, pairs);
  }
  ScoreTraits traits() const override { return {.dot_scale = 1}; }

 private:
  Parameter g_;
};

}  // namespace heed
