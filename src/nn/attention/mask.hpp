#pragma once

#include <numeric>
#include <optional>

#include "autodiff/ops/attention.hpp"

// Throughout attention, Q counts queries, K keys, and P pairs of a query and a key that it sees. d is a head's width.
namespace heed {

/// The heads of queries fall into `kv` equal groups, and each group shares one head of keys and values.
struct Heads {
  int query;
  int kv;
};

/// Lists the keys that each query sees.
struct SparseMask {
  PairList pairs;
  /// If there is one, it is [P, 1], and multiplies the weights after they are normalised.
  Var damping;
};

struct AttentionOutput {
  /// This is each query's weighted sum of values, [Q, d].
  Var context;
  /// These are the weights of that sum, [P, 1].
  Var weights;
  /// A mechanism that mixes several scores gives their shares here, as [Q, scores].
  Var mixture;
};

/// Is shown the weights of each attention that is run. Each head of a token is a row: row = token * heads + head.
class AttentionObserver {
 public:
  virtual ~AttentionObserver() = default;
  /// `layer` is the same at each step of a recurrence.
  virtual void see(Context& context, const void* layer, Heads heads, const PairList& pairs,
                   const AttentionOutput& output) = 0;
};

/// Gives a pair's head, and the positions of its two tokens in their sentence. All count from 0.
struct PairPosition {
  int head;
  int query;
  int key;
};

/// Says which keys each query sees. The layers of a stack share one, and with it the lists that are made on demand.
class AttentionMask {
 public:
  AttentionMask(SequenceMask sequences, Heads heads, AttentionObserver* observer)
      : sequences_(std::move(sequences)), heads_(heads), observer_(observer) {}
  AttentionMask(SparseMask sparse, Heads heads, AttentionObserver* observer)
      : sparse_(std::move(sparse)), heads_(heads), observer_(observer) {}

  /// A mask has one of these two forms, as it was made.
  const std::optional<SequenceMask>& sequences() const { return sequences_; }
  const SparseMask& sparse() const { return sparse_; }
  AttentionObserver* observer() const { return observer_; }

  /// Returns the pairs for matrices in which each head of a token is a row of its own.
  const SparseMask& by_head(Context& context);
  /// Describes each of those pairs in a self-attention, given the position of each query.
  List<PairPosition> pair_positions(Context& context, const Indices& positions);

 private:
  std::optional<SequenceMask> sequences_;
  SparseMask sparse_;
  std::optional<SparseMask> by_head_;
  Heads heads_;
  AttentionObserver* observer_;
};

/// These are the keys [begin, end).
struct KeyRange {
  int begin;
  int end;
};

/// Pairs each query i with the keys range_of(i).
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
