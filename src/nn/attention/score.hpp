#pragma once

#include "nn/attention/mask.hpp"
#include "nn/attention/normalizer.hpp"
#include "nn/linear.hpp"
#include "nn/names.hpp"

// A score sees each head of a token as one more row. It therefore needs no code for heads, and they share its
// parameters. In the formulas q is a query and h is a key.
namespace heed {

/// A score is built from this. The reference holds only while its constructor runs.
struct ScoreConfig {
  const AttentionConfig& attention;
  /// Row r of the queries belongs to the head r % heads.query, and row r of the keys to the head r % heads.kv.
  Heads heads;
  /// This is d, the width of a query, a key and a value within one head.
  int dim;
  /// This is the width of the tanh layer within one head, if the score has such a layer.
  int hidden;
};

/// Runs the stages that follow the score:
///   weights = normalizer(scores / temperature + bias) * damping
///   context = the sum of dropout(weights) * values over the pairs of each query
struct Readout {
  const SparseMask& mask;
  const Normalizer& normalizer;
  /// If there is one, it is [P, 1].
  Var bias;
  float temperature = 1;
  Dropout weight_dropout;
  Indices pair_keys;

  /// scores is [P, 1], and values is [K, d].
  AttentionOutput operator()(Context& context, Var scores, const Var& values) const {
    if (temperature != 1) scores = scale(context, scores, 1 / temperature);
    if (bias) scores = add(context, scores, bias);
    return with_weights(context, normalizer(context, scores, mask.pairs), values);
  }

  /// Starts after the normaliser.
  AttentionOutput with_weights(Context& context, Var weights, const Var& values) const {
    if (mask.damping) weights = multiply(context, weights, mask.damping);
    return {pair_read(context, dropout(context, weights, weight_dropout, pair_keys), values, mask.pairs), weights};
  }
};

struct AttentionInput {
  /// These two come from the mechanism's prepare_queries() and prepare().
  Var queries;
  Var keys;
  /// This is [K, d].
  Var values;
  AttentionMask& mask;
  /// In an RNN decoder, a mechanism may keep a row for each hypothesis here. It is empty at the first step.
  Var* history;
};

/// Turns queries, keys and values into contexts. The key `score` names its kind, and most kinds are a plain Score.
class Mechanism {
 public:
  virtual ~Mechanism() = default;

  /// Does the work that depends on a key alone, from [K, d] to K rows of any width. It is done once a sentence, and
  /// cached while decoding.
  virtual Var prepare(Context& /*context*/, const Var& keys) const { return keys; }
  /// Does the same for the queries, [Q, d]. Only a mechanism that has a shortcut needs it.
  virtual Var prepare_queries(Context& /*context*/, const Var& queries) const { return queries; }
  virtual AttentionOutput attend(Context& context, const AttentionInput& input, const Readout& readout) const = 0;
  virtual ScoreTraits traits() const { return {}; }
};

/// A mechanism that gives each pair one number, f(q, h).
class Score : public Mechanism {
 public:
  /// queries is [Q, d], `prepared` comes from prepare(), and the result is [P, 1].
  virtual Var score(Context& context, const Var& queries, const Var& prepared, const PairList& pairs) const = 0;

  AttentionOutput attend(Context& context, const AttentionInput& input, const Readout& readout) const final {
    return readout(context, score(context, input.queries, input.keys, readout.mask.pairs), input.values);
  }
};

}  // namespace heed
