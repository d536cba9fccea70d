#include "nn/attention/mask.hpp"

#include <algorithm>

#include "autodiff/ops/general.hpp"

namespace heed {
namespace {

PairList pairs_of(Workspace& workspace, const SequenceMask& sequences) {
  List<KeyRange> ranges = workspace.list<KeyRange>(sequences.query_offsets.back());
  for (int s = 0; s < sequences.view().count(); ++s) {
    const int first_query = sequences.query_offsets[s];
    const KeyRange all{sequences.key_offsets[s], sequences.key_offsets[s + 1]};
    for (int query = first_query; query < sequences.query_offsets[s + 1]; ++query) {
      const int own = all.begin + query - first_query;
      KeyRange range = all;
      if (sequences.radius > 0) {
        range = {std::max(all.begin, own - sequences.radius), std::min(all.end, own + sequences.radius + 1)};
      }
      if (sequences.causal) range.end = own + 1;
      ranges[query] = range;
    }
  }
  return pairs_in_ranges(workspace, static_cast<int>(ranges.size()), [&](int query) { return ranges[query]; });
}

SparseMask split_heads(Context& context, const SparseMask& sparse, Heads heads) {
  const PairList& pairs = sparse.pairs;
  List<int> offsets = context.list<int>(pairs.query_count() * heads.query + 1);
  List<int> keys = context.list<int>(static_cast<size_t>(pairs.count()) * heads.query);
  List<int> origins = context.list<int>(sparse.damping ? keys.size() : 0);
  int next = 0;
  for (int row = 0; row + 1 < std::ssize(offsets); ++row) {
    const int query = row / heads.query;
    const int kv_head = row % heads.query * heads.kv / heads.query;
    for (int pair = pairs.offsets[query]; pair < pairs.offsets[query + 1]; ++pair, ++next) {
      keys[next] = pairs.keys[pair] * heads.kv + kv_head;
      if (sparse.damping) origins[next] = pair;
    }
    offsets[row + 1] = next;
  }
  return {{context.indices(std::move(offsets)), context.indices(std::move(keys))},
          sparse.damping ? gather(context, sparse.damping, context.indices(std::move(origins))) : Var{}};
}

}  // namespace

const SparseMask& AttentionMask::by_head(Context& context) {
  if (!by_head_) {
    const SparseMask whole = sequences_ ? SparseMask{pairs_of(context, *sequences_)} : sparse_;
    by_head_ = heads_.query == 1 ? whole : split_heads(context, whole, heads_);
  }
  return *by_head_;
}

List<PairPosition> AttentionMask::pair_positions(Context& context, const Indices& positions) {
  const PairList& pairs = by_head(context).pairs;
  List<PairPosition> described = context.list<PairPosition>(pairs.count());
  for (int row = 0; row < pairs.query_count(); ++row) {
    const int query = positions[row / heads_.query];
    const int last = pairs.offsets[row + 1] - 1;
    for (int pair = pairs.offsets[row]; pair <= last; ++pair) {
      // The rows of a cache are in no order, but a query's pairs are, and they end with the query's own token.
      const int key = sequences_ ? positions[pairs.keys[pair] / heads_.kv] : query - (last - pair);
      described[pair] = {row % heads_.query, query, key};
    }
  }
  return described;
}

}  // namespace heed
