#pragma once

#include "autodiff/context.hpp"

// Attention's operations, each with its gradient.
namespace heed {

/// Segments that own their lists.
struct SequenceMask {
  Indices query_offsets;
  Indices key_offsets;
  bool causal = false;
  int radius = 0;

  SequenceOffsets view() const { return {query_offsets, key_offsets, causal, radius}; }
};

/// Which keys each query sees: for query i, the rows keys[offsets[i] .. offsets[i + 1]). Each is one pair.
struct PairList {
  Indices offsets;
  Indices keys;

  Pairs view() const { return {offsets, keys}; }
  int query_count() const { return offsets.count() - 1; }
  int count() const { return keys.count(); }
  /// Each pair's query, as `keys` is each pair's key.
  Indices queries(Workspace& workspace) const;
};

/// softmax(scale * Q K') V in each head, in one kernel.
Var dot_attention(Context& context, const Var& queries, const Var& keys, const Var& values, int heads, float scale,
                  const SequenceMask& sequences);
/// The same over pairs, for decoding: it cannot be recorded.
Var dot_attention(Context& context, const Var& queries, const Var& keys, const Var& values, int heads, float scale,
                  const PairList& pairs);

// The rest give or take a row for each pair. q is a pair's row of `queries`, and h its row of `keys`.

/// q . h
Var pair_dot(Context& context, const Var& queries, const Var& keys, const PairList& pairs);
/// q * h, element-wise
Var pair_product(Context& context, const Var& queries, const Var& keys, const PairList& pairs);
/// v . tanh(q + h), without ever storing the tanh
Var pair_additive(Context& context, const Var& queries, const Var& keys, const Var& v, const PairList& pairs);
/// Over each query's pairs.
Var pair_softmax(Context& context, const Var& scores, const PairList& pairs);
/// For each query, the sum of its pairs' weights times their rows of `values`.
Var pair_read(Context& context, const Var& weights, const Var& values, const PairList& pairs);

}  // namespace heed
