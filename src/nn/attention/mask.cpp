#include "nn/attention/mask.hpp"

#include <algorithm>

#include "autodiff/ops/general.hpp"
#include "base/random.hpp"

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

PairList whole_sentences(Workspace& workspace, std::span<const int> source_offsets, std::span<const int> sentences) {
  return pairs_in_ranges(workspace, static_cast<int>(sentences.size()), [&](int query) {
    return KeyRange{source_offsets[sentences[query]], source_offsets[sentences[query] + 1]};
  });
}

const SparseMask& AttentionMask::by_token(Context& context) {
  if (step_.seen) return *step_.seen;
  if (!by_token_) {
    by_token_ = {sequences_ ? pairs_of(context, *sequences_)
                            : whole_sentences(context, step_.source_offsets, step_.sentences)};
  }
  return *by_token_;
}

const SparseMask& AttentionMask::by_head(Context& context) {
  if (heads_.query == 1) return by_token(context);
  if (!by_head_) by_head_ = split_heads(context, by_token(context), heads_);
  return *by_head_;
}

const List<PairPosition>& AttentionMask::pair_positions(Context& context) {
  if (pair_positions_) return *pair_positions_;
  const PairList& pairs = by_token(context).pairs;
  List<PairPosition>& described = pair_positions_.emplace(context.list<PairPosition>());
  described.reserve(static_cast<size_t>(pairs.count()) * heads_.query);
  for (int query = 0, sentence = 0; query < pairs.query_count(); ++query) {
    const int count = pairs.seen_by(query);
    const int first_row = pairs.keys[pairs.offsets[query]];
    // A query's keys are neighbours, in order. The rows of a cache say nothing, but the last is the query's own token.
    int position = step_.position;
    int first_key = position + 1 - count;
    if (sequences_) {
      while (query >= sequences_->query_offsets[sentence + 1]) ++sentence;
      position = query - sequences_->query_offsets[sentence];
      first_key = first_row - sequences_->key_offsets[sentence];
    } else if (step_.sentences.count() > 0) {
      first_key = first_row - step_.source_offsets[step_.sentences[query]];
    }
    for (int head = 0; head < heads_.query; ++head) {
      for (int key = first_key; key < first_key + count; ++key) described.push_back({head, position, key});
    }
  }
  return described;
}

const Indices& AttentionMask::pair_keys(Context& context) {
  if (pair_keys_) return *pair_keys_;
  const PairList& pairs = by_head(context).pairs;
  List<int> keys = context.list<int>(pairs.count());
  for (int row = 0; row < pairs.query_count(); ++row) {
    const uint64_t row_key = mix(mix(0, static_cast<uint32_t>(query_keys_[row / heads_.query])), row % heads_.query);
    for (int pair = pairs.offsets[row]; pair < pairs.offsets[row + 1]; ++pair) {
      keys[pair] = static_cast<int>(row_key + pair - pairs.offsets[row]);
    }
  }
  return pair_keys_.emplace(context.indices(std::move(keys)));
}

}  // namespace heed
