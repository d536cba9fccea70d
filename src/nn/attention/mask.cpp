#include "nn/attention/mask.hpp"

#include <algorithm>

namespace heed {
namespace {

PairList pairs_of(Workspace& workspace, const SegmentList& segments) {
  List<KeyRange> ranges = workspace.list<KeyRange>(segments.query_offsets.back());
  for (int s = 0; s < segments.view().count(); ++s) {
    const int first_query = segments.query_offsets[s];
    const KeyRange all{segments.key_offsets[s], segments.key_offsets[s + 1]};
    for (int query = first_query; query < segments.query_offsets[s + 1]; ++query) {
      const int own = all.begin + query - first_query;
      KeyRange range = all;
      if (segments.radius > 0) {
        range = {std::max(all.begin, own - segments.radius), std::min(all.end, own + segments.radius + 1)};
      }
      if (segments.causal) range.end = own + 1;
      ranges[query] = range;
    }
  }
  return pairs_in_ranges(workspace, static_cast<int>(ranges.size()), [&](int query) { return ranges[query]; });
}

Focus split_heads(Context& context, const Focus& focus, int heads) {
  const PairList& pairs = focus.pairs;
  List<int> offsets = context.list<int>(pairs.query_count() * heads + 1);
  List<int> keys = context.list<int>(static_cast<size_t>(pairs.count()) * heads);
  List<int> origins = context.list<int>(focus.damping ? keys.size() : 0);
  int next = 0;
  for (int row = 0; row + 1 < std::ssize(offsets); ++row) {
    for (int pair = pairs.offsets[row / heads]; pair < pairs.offsets[row / heads + 1]; ++pair, ++next) {
      keys[next] = pairs.keys[pair] * heads + row % heads;
      if (focus.damping) origins[next] = pair;
    }
    offsets[row + 1] = next;
  }
  return {{context.indices(std::move(offsets)), context.indices(std::move(keys))},
          focus.damping ? gather(context, focus.damping, context.indices(std::move(origins))) : Var{}};
}

}  // namespace

const Focus& Sight::by_head(Context& context, int heads) {
  if (!by_head_) {
    const Focus whole = segments_ ? Focus{pairs_of(context, *segments_)} : focus_;
    by_head_ = heads == 1 ? whole : split_heads(context, whole, heads);
  }
  return *by_head_;
}

}  // namespace heed
