#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "autodiff/ops/attention.hpp"
#include "autodiff/ops/general.hpp"
#include "nn/linear.hpp"

namespace heed {

/// The widths within one head.
struct ScoreShape {
  /// Of queries, keys and values.
  int dim;
  /// Of a tanh layer, if the score has one.
  int hidden;
};

/// Where the queries look.
struct SparseMask {
  PairList pairs;
  /// If there is one: a factor for each pair's weight, after the softmax.
  Var damping;
};

struct AttentionOutput {
  /// A row for each query.
  Var context;
  /// A row for each pair.
  Var weights;
  /// Of a mechanism that mixes several scores: their shares, a row for each query.
  Var mixture;
};

/// Turns queries, keys and values into contexts. It sees each head as one more row, so heads share its parameters.
class Mechanism {
 public:
  virtual ~Mechanism() = default;

  /// The work that depends on a key alone, row by row. It is done once a sentence, and cached while decoding.
  virtual Var prepare(Context& /*context*/, const Var& keys) const { return keys; }
  virtual AttentionOutput attend(Context& context, const Var& queries, const Var& prepared, const Var& values,
                                 const SparseMask& sparse) const = 0;
  /// If this is softmax(scale * q . h), the scale: fused kernels can then stand in for both calls.
  virtual std::optional<float> dot_scale() const { return std::nullopt; }
};

/// The usual mechanism: score, normalise, read.
class Score : public Mechanism {
 public:
  /// f(q, h), as [pairs, 1].
  virtual Var score(Context& context, const Var& queries, const Var& prepared, const PairList& pairs) const = 0;

  AttentionOutput attend(Context& context, const Var& queries, const Var& prepared, const Var& values,
                         const SparseMask& sparse) const final {
    Var weights = pair_softmax(context, score(context, queries, prepared, sparse.pairs), sparse.pairs);
    if (sparse.damping) weights = multiply(context, weights, sparse.damping);
    return {pair_read(context, weights, values, sparse.pairs), weights};
  }
};

/// `name` is one of score_names().
std::unique_ptr<Mechanism> make_score(std::string_view name, const ParameterScope& scope, const ScoreShape& shape);

}  // namespace heed
