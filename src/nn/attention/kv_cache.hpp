#pragma once

#include <optional>

#include "nn/attention/mask.hpp"

namespace heed {

/// Queries read these. Both have a row for each of K tokens, and the keys have been prepared by the score.
struct KeyValues {
  Var keys;
  Var values;
  /// Linear attention may read this instead, which comes from key_value_sums().
  Var sums;
};

/// Lists the rows of the self-attention caches that hold each hypothesis's tokens. While decoding, forks and
/// reorderings move only these indices, and a row is used again once no hypothesis refers to it.
class KVCacheIndex {
 public:
  /// With a radius, older tokens are forgotten. If the caches hold sums, no token has a row.
  KVCacheIndex(int radius, int expected_rows, bool holds_sums)
      : radius_(radius), expected_rows_(expected_rows), holds_sums_(holds_sums) {}

  /// Returns the rows that each new hypothesis sees, oldest first: its parent's, and a fresh one for its own token.
  std::optional<SparseMask> extend(Workspace& workspace, const Indices& parents);

  bool holds_sums() const { return holds_sums_; }
  const Indices& parents() const { return parents_; }
  const Indices& fresh_rows() const { return fresh_rows_; }
  /// Returns one past the last row that has been used.
  int row_count() const { return row_count_; }
  int expected_rows() const { return expected_rows_; }

 private:
  int radius_;
  int expected_rows_;
  bool holds_sums_;
  Indices parents_;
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
  bool holds_sums() const { return cache_index_->holds_sums(); }
  /// Stores this step's keys and values, a row for each hypothesis, and returns all row_count() rows of the cache.
  KeyValues store(Context& context, const KeyValues& fresh);
  /// Adds this step's sums to those of each hypothesis's parent, and returns the result.
  Var add_to_sums(Context& context, const Var& fresh);

 private:
  const KVCacheIndex* cache_index_;
  Tensor keys_;
  Tensor values_;
  Var sums_;
};

}  // namespace heed
