#include "nn/attention/summed_attention.hpp"

#include <algorithm>

#include "autodiff/ops/general.hpp"

namespace heed {
namespace {

/// Returns each token's group, where group g has the tokens [offsets[g], offsets[g + 1]).
Indices groups_of(Workspace& workspace, const Indices& offsets) {
  return PairList{offsets, workspace.counting(offsets.back())}.queries(workspace);
}

/// Pairs each head of each token with the d rows of the [S z] of its group. An element of q or k is then the weight of
/// one pair, so that the kernels for pairs take the products.
PairList rows_of_sums(Workspace& workspace, const Indices& groups, Heads heads, int d) {
  return pairs_in_ranges(workspace, groups.count() * heads.query, [&](int row) {
    const int kv_head = row % heads.query * heads.kv / heads.query;
    const int first = (groups[row / heads.query] * heads.kv + kv_head) * d;
    return KeyRange{first, first + d};
  });
}

/// Returns [v 1] for each head of each token, as [K * kv heads, d + 1].
Var values_and_one(Context& context, const KeyValues& kv, int d) {
  const Var values = reshape(context, kv.values, d);
  return concat_cols(context, {values, constant(context, values.rows(), 1, 1)});
}

/// Returns q' [S z], as [Q * heads, d + 1].
Var read_sums(Context& context, const Var& queries, const Var& sums, const Indices& groups, Heads heads) {
  const int d = queries.cols();
  return pair_read(context, reshape(context, queries, 1), reshape(context, sums, d + 1),
                   rows_of_sums(context, groups, heads, d));
}

/// A causal query cannot share its sums with the next. So a sentence is cut into chunks: a query meets the keys of its
/// own chunk one by one, and those of the earlier chunks as a sum. With d tokens in a chunk, both cost the same.
Var read_causally(Context& context, const Var& queries, const KeyValues& kv, const Indices& offsets, Heads heads) {
  const int d = queries.cols();
  List<int> tokens = context.list<int>(1);
  List<int> chunks = context.list<int>(1);
  for (int s = 0; s + 1 < offsets.count(); ++s) {
    while (tokens.back() < offsets[s + 1]) tokens.push_back(std::min(tokens.back() + d, offsets[s + 1]));
    chunks.push_back(static_cast<int>(tokens.size()) - 1);
  }
  const Indices chunk_offsets = context.indices(std::move(tokens));

  AttentionMask within(SequenceMask{chunk_offsets, chunk_offsets, /*causal=*/true}, heads, nullptr);
  const PairList& pairs = within.by_head(context).pairs;
  const Var products = pair_dot(context, queries, reshape(context, kv.keys, d), pairs);
  Var own = pair_read(context, products, values_and_one(context, kv, d), pairs);
  if (chunk_offsets.count() == offsets.count()) return own;

  const Var earlier =
      sums_before(context, key_value_sums(context, kv, heads.kv, chunk_offsets), context.indices(std::move(chunks)));
  return add(context, own, read_sums(context, queries, earlier, groups_of(context, chunk_offsets), heads));
}

Var read_all(Context& context, const Var& queries, const KeyValues& kv, const AttentionMask& mask) {
  const Heads heads = mask.heads();
  const std::optional<SequenceMask>& sequences = mask.sequences();
  if (!sequences) {
    const Indices& sentences = mask.step().sentences;
    return read_sums(context, queries, kv.sums, sentences.count() > 0 ? sentences : context.counting(kv.sums.rows()),
                     heads);
  }
  if (sequences->causal) return read_causally(context, queries, kv, sequences->query_offsets, heads);
  const Var sums = kv.sums ? kv.sums : key_value_sums(context, kv, heads.kv, sequences->key_offsets);
  return read_sums(context, queries, sums, groups_of(context, sequences->query_offsets), heads);
}

}  // namespace

Var key_value_sums(Context& context, const KeyValues& kv, int kv_heads, const Indices& offsets) {
  const int d = kv.keys.cols() / kv_heads;
  const PairList pairs = rows_of_sums(context, groups_of(context, offsets), {kv_heads, kv_heads}, d);
  const Var sums = pair_spread(context, reshape(context, kv.keys, 1), values_and_one(context, kv, d), pairs,
                               (offsets.count() - 1) * kv_heads * d);
  return reshape(context, sums, kv_heads * d * (d + 1));
}

Var summed_attention(Context& context, const Var& queries, const KeyValues& kv, const AttentionMask& mask) {
  const int d = queries.cols();
  const Var totals = read_all(context, queries, kv, mask);
  return divide(context, col_range(context, totals, 0, d), col_range(context, totals, d, 1));
}

}  // namespace heed
