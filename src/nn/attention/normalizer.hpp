#pragma once

#include <cmath>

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

/// Gives the low scores a weight of exactly 0. tensor/kinds.hpp has the formulas.
template <Entmax function>
class SparseNormalizer final : public Normalizer {
 public:
  SparseNormalizer(const ParameterScope& /*scope*/, const AttentionConfig& /*config*/) {}

  Var operator()(Context& context, const Var& scores, const PairList& pairs) const override {
    return pair_entmax(context, function, scores, pairs);
  }
};

/// Computes a_j = sigmoid(e_j - log n), where the query sees n keys (after Ramapuram et al. 2024). The weights do not
/// compete, and sum to about 1 only while the scores are small.
class SigmoidNormalizer final : public Normalizer {
 public:
  SigmoidNormalizer(const ParameterScope& /*scope*/, const AttentionConfig& /*config*/) {}

  Var operator()(Context& context, const Var& scores, const PairList& pairs) const override {
    const Var log_n = column_of(context, pairs.query_count(), [&](int i) { return std::log(pairs.seen_by(i)); });
    return apply(context, Activation::sigmoid,
                 subtract(context, scores, gather(context, log_n, pairs.queries(context))));
  }
};

}  // namespace heed
