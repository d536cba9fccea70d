#pragma once

#include <string>

#include "support/plain_layers.hpp"

// Attention as docs/models.md states it, for one query at a time.
namespace heed::testing::plain {

/// Where a query looks. Both have a column for each key.
struct Gaze {
  /// The keys first .. last, as far as there are any.
  Gaze(int query_position, int keys, int first, int last);

  int position;
  /// 1 or 0.
  Matrix seen;
  Matrix damping = 1;
};

Gaze window(const Scope& scope, const CrossAttentionConfig& config, const Matrix& q, int keys, int step);

/// Rows count heads.
struct Reading {
  Matrix context;
  Matrix weights;
  Matrix mixture;
};

/// Attends with one query q, whose heads lie side by side. The keys and the values may have fewer heads. `bias` has a
/// row for each head and a column for each key. `earlier` has the readings of the steps before.
Reading attend(const Scope& scope, const AttentionConfig& config, int heads, const Matrix& q, const Matrix& keys,
               const Matrix& values, const Gaze& gaze, const Matrix& bias = 0, std::span<const Reading> earlier = {});

}  // namespace heed::testing::plain
