#pragma once

#include "autodiff/ops/attention.hpp"

namespace heed {

/// Queries read these. Both have a row for each of K tokens, and the keys have been prepared by the score.
struct KeyValues {
  Var keys;
  Var values;
};

/// Lists the rows of the self-attention caches that hold each hypothesis's tokens. While decoding, forks and
/// reorderings move only these indices, and a row is used again once no hypothesis refers to it.
class KVCacheIndex {
 public:
  /// With a radius, older tokens are forgotten.
  KVCacheIndex(int radius, int expected_rows) : radius_(radius), expected_rows_(expected_rows) {}

  /// Returns the rows that each new hypothesis sees, oldest first: its parent's, and a fresh one for its own token.
  PairList extend(Workspace& workspace, const Indices& parents);

  const Indices& fresh_rows() const { return fresh_rows_; }
  /// Returns one past the last row that has been used.
  int row_count() const { return row_count_; }
  int expected_rows() const { return expected_rows_; }

 private:
  int radius_;
  int expected_rows_;
  int row_count_ = 0;
  int length_ = 0;
  /// This is [hypotheses, length_].
  Indices rows_;
  Indices fresh_rows_;
};

/// Holds one layer's keys and values for the tokens decoded so far.
class KVCache {
 public:
  explicit KVCache(const KVCacheIndex& cache_index) : cache_index_(&cache_index) {}
  /// Stores this step's keys and values, a row for each hypothesis, and returns all row_count() rows of the cache.
  KeyValues store(Context& context, const KeyValues& fresh);

 private:
  const KVCacheIndex* cache_index_;
  Tensor keys_;
  Tensor values_;
};

}  // namespace heed
