#pragma once

#include <optional>

#include "nn/attention/mask.hpp"
#include "nn/attention/normalizer.hpp"
#include "nn/linear.hpp"

// A score sees each head of a token as one more row. It therefore needs no code for heads, and they share its
// parameters. In the formulas q is a query and h is a key.
namespace heed {

/// A score is built from this. The reference holds only while its constructor runs.
struct ScoreConfig {
  const AttentionConfig& attention;
  /// Row r of the queries belongs to the head r % heads.
  int heads;
  /// This is d, the width of a query, a key and a value within one head.
  int dim;
  /// This is the width of the tanh layer within one head, if the score has such a layer.
  int hidden;
};

/// Runs the stages that follow the score:
///   weights = normalizer(scores + bias) * damping
///   context = the sum of weights * values over the pairs of each query
struct Readout {
  const SparseMask& mask;
  const Normalizer& normalizer;
  /// If there is one, it is [P, 1].
  Var bias;

  /// scores is [P, 1], and values is [K, d].
  AttentionOutput operator()(Context& context, const Var& scores, const Var& values) const {
    const Var biased = bias ? add(context, scores, bias) : scores;
    Var weights = normalizer(context, biased, mask.pairs);
    if (mask.damping) weights = multiply(context, weights, mask.damping);
    return {pair_read(context, weights, values, mask.pairs), weights};
  }
};

/// Turns queries, keys and values into contexts. The key `score` names its kind, and most kinds are a plain Score.
class Mechanism {
 public:
  virtual ~Mechanism() = default;

  /// Does the work that depends on a key alone, from [K, d] to K rows of any width. It is done once a sentence, and
  /// cached while decoding.
  virtual Var prepare(Context& /*context*/, const Var& keys) const { return keys; }
  /// queries is [Q, d], `prepared` comes from prepare(), and values is [K, d].
  virtual AttentionOutput attend(Context& context, const Var& queries, const Var& prepared, const Var& values,
                                 const Readout& readout) const = 0;
  /// Returns the scale if the score is exactly scale * q . h. A fused kernel may then stand in for both calls.
  virtual std::optional<float> dot_scale() const { return std::nullopt; }
};

/// A mechanism that gives each pair one number, f(q, h).
class Score : public Mechanism {
 public:
  /// queries is [Q, d], `prepared` comes from prepare(), and the result is [P, 1].
  virtual Var score(Context& context, const Var& queries, const Var& prepared, const PairList& pairs) const = 0;

  AttentionOutput attend(Context& context, const Var& queries, const Var& prepared, const Var& values,
                         const Readout& readout) const final {
    return readout(context, score(context, queries, prepared, readout.mask.pairs), values);
  }
};

}  // namespace heed
