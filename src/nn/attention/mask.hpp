#pragma once

#include <numeric>
#include <optional>
#include <span>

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
  /// These are the weights of that sum before any dropout, [P, 1].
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

/// Describes the queries of one decoding step, which all have the same position.
struct MaskStep {
  int position;
  /// Over a source, query i reads the sentence sentences[i]. Self-attention has neither list.
  Indices source_offsets;
  Indices sentences;
  /// Without this, a query sees all of its source sentence.
  std::optional<SparseMask> seen;
};

/// Says which keys each query sees. The layers of a stack share one, and with it the lists that are made on demand.
class AttentionMask {
 public:
  /// `query_keys` tell a batch's queries apart, for dropout.
  AttentionMask(SequenceMask sequences, Heads heads, AttentionObserver* observer, Indices query_keys = {})
      : sequences_(std::move(sequences)), heads_(heads), observer_(observer), query_keys_(std::move(query_keys)) {}
  AttentionMask(MaskStep step, Heads heads, AttentionObserver* observer, Indices query_keys = {})
      : step_(std::move(step)), heads_(heads), observer_(observer), query_keys_(std::move(query_keys)) {}

  /// A mask has one of these two forms, as it was made.
  const std::optional<SequenceMask>& sequences() const { return sequences_; }
  const MaskStep& step() const { return step_; }
  Heads heads() const { return heads_; }
  AttentionObserver* observer() const { return observer_; }
  /// Tells whether a radius or a window hides some of a sentence.
  bool is_restricted() const { return sequences_ ? sequences_->radius > 0 : step_.seen.has_value(); }

  /// Returns the pairs of tokens.
  const SparseMask& by_token(Context& context);
  /// Returns the pairs for matrices in which each head of a token is a row of its own.
  const SparseMask& by_head(Context& context);
  /// These two describe each pair of by_head(). The second tells the pairs of a batch apart, for dropout.
  const List<PairPosition>& pair_positions(Context& context);
  const Indices& pair_keys(Context& context);

 private:
  std::optional<SequenceMask> sequences_;
  MaskStep step_{};
  Heads heads_;
  AttentionObserver* observer_;
  Indices query_keys_;

  std::optional<SparseMask> by_token_;
  std::optional<SparseMask> by_head_;
  std::optional<List<PairPosition>> pair_positions_;
  std::optional<Indices> pair_keys_;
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

/// Pairs each query with every token of its own source sentence, which is sentences[query].
PairList whole_sentences(Workspace& workspace, std::span<const int> source_offsets, std::span<const int> sentences);

}  // namespace heed
