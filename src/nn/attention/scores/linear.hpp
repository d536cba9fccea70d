#pragma once

#include "nn/attention/score.hpp"

namespace heed {

/// Takes phi(q) . phi(h) over its sum as the weights, where phi = elu + 1 (Katharopoulos et al. 2020). attend() forms
/// each weight, as a window or a heat map needs. Elsewhere nn/attention/summed_attention.hpp stands in for it.
class LinearMechanism final : public Mechanism {
 public:
  LinearMechanism(const ParameterScope& /*scope*/, const ScoreConfig& /*config*/) {}

  Var prepare(Context& context, const Var& keys) const override {
    return apply(context, Activation::elu_plus_one, keys);
  }
  Var prepare_queries(Context& context, const Var& queries) const override { return prepare(context, queries); }

  AttentionOutput attend(Context& context, const AttentionInput& input, const Readout& readout) const override {
    const PairList& pairs = readout.mask.pairs;
    const Var products = pair_dot(context, input.queries, input.keys, pairs);
    const Var sums = pair_read(context, products, constant(context, input.keys.rows(), 1, 1), pairs);  // [Q, 1]
    const Var weights = divide(context, products, gather(context, sums, pairs.queries(context)));
    return readout.with_weights(context, weights, input.values);
  }

  ScoreTraits traits() const override { return {.is_linear = true}; }
};

}  // namespace heed
