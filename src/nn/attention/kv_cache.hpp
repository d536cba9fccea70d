#pragma once

#include "autodiff/ops/attention.hpp"

namespace heed {

/// What queries read, a row for each token. The keys have been prepared by the score.
struct KeyValues {
  Var keys;
  Var values;
};

/// While decoding: the rows of the self-attention caches that hold each hypothesis's tokens. Forks and reorderings
/// move only these indices, and a row is used again once no hypothesis refers to it.
class KVCacheIndex {
 public:
  /// With a radius, older tokens are forgotten.
  KVCacheIndex(int radius, int expected_rows) : radius_(radius), expected_rows_(expected_rows) {}

  /// Each new hypothesis sees its parent's rows, and a fresh one for its own token.
  PairList extend(Workspace& workspace, const Indices& parents);

  const Indices& fresh_rows() const { return fresh_rows_; }
  /// One past the last row that has been used.
  int row_count() const { return row_count_; }
  int expected_rows() const { return expected_rows_; }

 private:
  int radius_;
  int expected_rows_;
  int row_count_ = 0;
  int length_ = 0;
  /// [hypotheses, length_]
  Indices rows_;
  Indices fresh_rows_;
};

/// One layer's memory of the tokens decoded so far.
class KVCache {
 public:
  explicit KVCache(const KVCacheIndex& cache_index) : cache_index_(&cache_index) {}
  /// Puts this step's tokens in their fresh rows, and returns all the rows.
  KeyValues store(Context& context, const KeyValues& fresh);

 private:
  const KVCacheIndex* cache_index_;
  Tensor keys_;
  Tensor values_;
};

}  // namespace heed
