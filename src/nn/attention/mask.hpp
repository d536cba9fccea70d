#pragma once

#include <numeric>
#include <optional>

#include "nn/attention/score.hpp"

namespace heed {

/// Is shown the weights of each attention that is run. Rows count heads fastest: row = token * heads + head.
class AttentionObserver {
 public:
  virtual ~AttentionObserver() = default;
  /// `layer` is the same at each step of a recurrence.
  virtual void see(Context& context, const void* layer, int heads, const PairList& pairs,
                   const AttentionOutput& output) = 0;
};

/// Which keys each query sees. The layers of a stack share one, and with it the lists that are worked out on demand.
class AttentionMask {
 public:
  AttentionMask(SequenceMask sequences, AttentionObserver* observer)
      : sequences_(std::move(sequences)), observer_(observer) {}
  AttentionMask(SparseMask sparse, AttentionObserver* observer) : sparse_(std::move(sparse)), observer_(observer) {}

  const std::optional<SequenceMask>& sequences() const { return sequences_; }
  /// Unless there are segments.
  const SparseMask& sparse() const { return sparse_; }
  AttentionObserver* observer() const { return observer_; }

  /// For matrices in which each head of a token is a row of its own. `heads` is the same in every call.
  const SparseMask& by_head(Context& context, int heads);

 private:
  std::optional<SequenceMask> sequences_;
  SparseMask sparse_;
  std::optional<SparseMask> by_head_;
  AttentionObserver* observer_;
};

/// The keys [begin, end).
struct KeyRange {
  int begin;
  int end;
};

/// Query i sees range_of(i).
template <typename RangeOf>
PairList pairs_in_ranges(Workspace& workspace, int queries, const RangeOf& range_of) {
  List<int> offsets = workspace.list<int>(queries + 1);
  for (int i = 0; i < queries; ++i) {
    const KeyRange range = range_of(i);
    offsets[i + 1] = offsets[i] + range.end - range.begin;
  }
  List<int> keys = workspace.list<int>(offsets.back());
  for (int i = 0; i < queries; ++i) {
    std::iota(keys.begin() + offsets[i], keys.begin() + offsets[i + 1], range_of(i).begin);
  }
  return {workspace.indices(std::move(offsets)), workspace.indices(std::move(keys))};
}

}  // namespace heed
