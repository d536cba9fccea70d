#pragma once

#include "autodiff/context.hpp"

// The operations of attention, each with its gradient. Q counts queries, K keys, and P pairs of a query and a key.
namespace heed {

/// SequenceOffsets that keep their lists alive.
struct SequenceMask {
  Indices query_offsets;
  Indices key_offsets;
  bool causal = false;
  int radius = 0;

  SequenceOffsets view() const { return {query_offsets, key_offsets, causal, radius}; }
};

/// Lists the keys that each query sees. Query i has the pairs p in [offsets[i], offsets[i + 1]), and the key of pair p
/// is row keys[p].
struct PairList {
  Indices offsets;
  Indices keys;

  Pairs view() const { return {offsets, keys}; }
  int query_count() const { return offsets.count() - 1; }
  int count() const { return keys.count(); }
  int seen_by(int query) const { return offsets[query + 1] - offsets[query]; }
  /// Returns each pair's query, just as `keys` holds each pair's key.
  Indices queries(Workspace& workspace) const;
};

/// Turns each pair (a, b) = (x[m], x[m + d/2]) of each head into (a cos - b sin, b cos + a sin). Both x and the result
/// are [T, heads * d]. Each row of angles [T, d] holds d/2 sines, and then their cosines.
Var rotate(Context& context, const Var& x, const Tensor& angles);

/// Computes dot-product attention in one kernel, in each of `heads` equal ranges of columns:
///   out = softmax(scale * queries keys') values
/// queries and the result are [Q, heads * d]. Keys and values are [K, kv heads * d], where kv heads divides heads.
Var dot_attention(Context& context, const Var& queries, const Var& keys, const Var& values, int heads, float scale,
                  const SequenceMask& sequences);
/// Does the same over a list of pairs. It is for decoding, and has no gradient.
Var dot_attention(Context& context, const Var& queries, const Var& keys, const Var& values, int heads, float scale,
                  const PairList& pairs);

/// Scores each pair p, of query i and key j, by the dot product:
///   scores[p] = queries[i] . keys[j]
/// queries is [Q, d], keys is [K, d], and the result is [P, 1].
Var pair_dot(Context& context, const Var& queries, const Var& keys, const PairList& pairs);

/// Multiplies the query i and the key j of each pair p, element by element:
///   out[p] = queries[i] * keys[j]
/// queries is [Q, d], keys is [K, d], and the result is [P, d].
Var pair_product(Context& context, const Var& queries, const Var& keys, const PairList& pairs);

/// Scores each pair p, of query i and key j, by additive attention:
///   scores[p] = v . tanh(queries[i] + keys[j])
/// queries is [Q, d], keys is [K, d], v is [1, d], and the result is [P, 1].
/// The backward pass recomputes the tanh, so no [P, d] matrix is stored.
Var pair_additive(Context& context, const Var& queries, const Var& keys, const Var& v, const PairList& pairs);

/// Takes the softmax over the pairs of each query:
///   weights[p] = exp(scores[p]) / (the sum of exp(scores) over the pairs of p's query)
/// Both scores and the result are [P, 1].
Var pair_softmax(Context& context, const Var& scores, const PairList& pairs);

/// Does the same with a function that gives low scores a weight of exactly 0.
Var pair_entmax(Context& context, Entmax function, const Var& scores, const PairList& pairs);

/// Sums the values that each query i sees:
///   out[i] = the sum of weights[p] * values[j] over its pairs p, where j is the key of p
/// weights is [P, 1], values is [K, d], and the result is [Q, d].
Var pair_read(Context& context, const Var& weights, const Var& values, const PairList& pairs);

/// Is the transpose of pair_read(), and sums the queries that see each key j:
///   out[j] = the sum of weights[p] * queries[i] over the pairs p of key j, where i is the query of p
/// weights is [P, 1], queries is [Q, d], and the result is [key_count, d].
Var pair_spread(Context& context, const Var& weights, const Var& queries, const PairList& pairs, int key_count);

}  // namespace heed
