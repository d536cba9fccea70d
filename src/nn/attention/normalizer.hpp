#pragma once

#include "autodiff/ops/attention.hpp"
#include "autodiff/ops/general.hpp"
#include "nn/config.hpp"
#include "nn/parameters.hpp"

namespace heed {

/// Turns the scores of each query into its weights. The key `normalizer` names its kind.
class Normalizer {
 public:
  virtual ~Normalizer() = default;

  /// Both scores and the result are [P, 1]. Query i has the rows [pairs.offsets[i], pairs.offsets[i + 1]).
  virtual Var operator()(Context& context, const Var& scores, const PairList& pairs) const = 0;
  /// The fused kernels have the softmax built in, and may stand in for no other kind.
  virtual bool is_softmax() const { return false; }
};

/// Computes a_j = exp(e_j) / (the sum of exp(e_k) over the keys k that the query sees).
class Softmax final : public Normalizer {
 public:
  Softmax() = default;
  Softmax(const ParameterScope& /*scope*/, const AttentionConfig& /*config*/) {}

  Var operator()(Context& context, const Var& scores, const PairList& pairs) const override {
    return pair_softmax(context, scores, pairs);
  }
  bool is_softmax() const override { return true; }
};

}  // namespace heed
