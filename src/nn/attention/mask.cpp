#include "nn/attention/mask.hpp"

#include <algorithm>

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

SparseMask split_heads(Context& context, const SparseMask& sparse, int heads) {
  const PairList& pairs = sparse.pairs;
  List<int> offsets = context.list<int>(pairs.query_count() * heads + 1);
  List<int> keys = context.list<int>(static_cast<size_t>(pairs.count()) * heads);
  List<int> origins = context.list<int>(sparse.damping ? keys.size() : 0);
  int next = 0;
  for (int row = 0; row + 1 < std::ssize(offsets); ++row) {
    for (int pair = pairs.offsets[row / heads]; pair < pairs.offsets[row / heads + 1]; ++pair, ++next) {
      keys[next] = pairs.keys[pair] * heads + row % heads;
      if (sparse.damping) origins[next] = pair;
    }
    offsets[row + 1] = next;
  }
  return {{context.indices(std::move(offsets)), context.indices(std::move(keys))},
          sparse.damping ? gather(context, sparse.damping, context.indices(std::move(origins))) : Var{}};
}

}  // namespace

const SparseMask& AttentionMask::by_head(Context& context, int heads) {
  if (!by_head_) {
    const SparseMask whole = sequences_ ? SparseMask{pairs_of(context, *sequences_)} : sparse_;
    by_head_ = heads == 1 ? whole : split_heads(context, whole, heads);
  }
  return *by_head_;
}

}  // namespace heed
