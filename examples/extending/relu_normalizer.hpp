#pragma once

#include "nn/attention/normalizer.hpp"

namespace heed {

/// Computes a_j = relu(e_j) / n, where n counts the keys that the query sees.
class ReluNormalizer final : public Normalizer {
 public:
  ReluNormalizer(const ParameterScope& /*scope*/, const AttentionConfig& /*config*/) {}

  Var operator()(Context& context, const Var& scores, const PairList& pairs) const override {
    List<float> shares = context.list<float>();
    for (int query = 0; query < pairs.query_count(); ++query) {
      const int n = pairs.seen_by(query);
      shares.insert(shares.end(), n, 1 / static_cast<float>(n));
    }
    const Var one_over_n = context.variable(context.upload(shares, 1));  // [P, 1]
    return multiply(context, apply(context, Activation::relu, scores), one_over_n);
  }
};

}  // namespace heed
