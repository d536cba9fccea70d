#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "tensor/kinds.hpp"
#include "tensor/view.hpp"

// The plain structs that cross the Backend interface. Index lists are in host memory.
namespace heed {

/// Where a kernel puts a result: over what is there, or added to it.
struct Target {
  View view;
  bool accumulate = false;
};

/// A factor of a matrix product.
struct Operand {
  View view;
  bool transposed = false;

  int rows() const { return transposed ? view.cols : view.rows; }
  int cols() const { return transposed ? view.rows : view.cols; }
};

inline Operand transposed(const View& view) { return {view, true}; }

/// What follows a product while its result is still in registers.
struct Epilogue {
  /// One row, or none.
  View bias;
  bool relu = false;
  /// A hint: what the next kernel will read, and is not likely to be in cache.
  View soon;
};

/// The right-hand factor of a product, [depth, cols], in the back end's own layout.
struct Packed {
  void* data = nullptr;
  int depth = 0;
  int cols = 0;
  Precision precision = Precision::float32;
};

/// Whether an element is dropped depends on `key`, its row's key and its column alone.
struct DropoutMask {
  float rate = 0;
  uint64_t key = 0;
  std::span<const int> row_keys;
};

/// sum = residual + dropout(branch); normed = layer_norm(sum) * gain + bias.
struct ResidualNorm {
  DropoutMask mask;
  View gain;
  View bias;
  float epsilon;
  View sum;
  /// [rows, 2]: the mean and 1 / deviation of each row of `sum`.
  View moments;
};

struct ResidualNormGradients {
  View normed;
  /// Holds what reached `sum` by other ways, if `accumulate`.
  Target sum;
  /// May be `normed`.
  View branch;
  /// Added to.
  View gain;
  View bias;
};

/// One step of a recurrent cell. Gates are stacked as in PyTorch: r, z, n for a GRU; i, f, g, o for an LSTM.
struct CellStep {
  View input_gates;
  View state_gates;
  /// A GRU's last output; an LSTM's last memory.
  View previous;
};

/// Attention within sentences: the queries of segment i see the keys of segment i.
struct SequenceOffsets {
  std::span<const int> query_offsets;
  std::span<const int> key_offsets;
  /// Query t sees no key after t.
  bool causal = false;
  /// Query t sees no key further than this from t. 0: no limit.
  int radius = 0;

  int count() const { return static_cast<int>(query_offsets.size()) - 1; }
};

/// Attention over any list: query i sees the rows keys[offsets[i] .. offsets[i + 1]).
struct Pairs {
  std::span<const int> offsets;
  std::span<const int> keys;

  int queries() const { return static_cast<int>(offsets.size()) - 1; }
  int count() const { return offsets.back(); }
  int most_keys() const {
    int most = 0;
    for (int i = 0; i < queries(); ++i) most = std::max(most, offsets[i + 1] - offsets[i]);
    return most;
  }
  std::span<const int> keys_of(int query) const {
    return keys.subspan(offsets[query], offsets[query + 1] - offsets[query]);
  }
};

/// softmax(scale * Q K') V in each of `heads` equal column ranges.
struct DotAttention {
  View queries;
  View keys;
  View values;
  int heads;
  float scale;
};

struct DotAttentionGradients {
  View output;
  /// Added to.
  View queries;
  View keys;
  View values;
};

/// Label-smoothed cross-entropy of softmax(hidden weights' + bias), summed over rows.
struct OutputLoss {
  View hidden;
  View weights;
  View bias;
  std::span<const int> targets;
  float smoothing;
};

struct OutputLossGradients {
  /// Overwritten.
  View hidden;
  /// Added to.
  View weights;
  View bias;
};

struct TokenScore {
  int token;
  float log_probability;
};

/// `best` is sorted, best first, and not empty. Of equals, the one that came first stays ahead.
inline void keep_if_better(std::span<TokenScore> best, TokenScore entry) {
  size_t at = best.size() - 1;
  if (!(entry.log_probability > best[at].log_probability)) return;
  for (; at > 0 && entry.log_probability > best[at - 1].log_probability; --at) best[at] = best[at - 1];
  best[at] = entry;
}

/// What to keep of log_softmax(hidden weights + bias). Both results are in host memory.
struct TopK {
  /// The `count` likeliest tokens of each row, best first.
  int count = 0;
  std::span<TokenScore> best;
  /// Empty, or one for each row: the log-probability of its token is filled in. A negative token is skipped.
  std::span<TokenScore> wanted;
};

/// weights -= rate * m / (sqrt(v / v_correction) + epsilon), after weights *= keep.
struct AdamStep {
  float gradient_scale;
  float beta1;
  float beta2;
  float epsilon;
  /// Includes the correction of m's bias.
  float rate;
  float v_correction;
  float keep;
};

}  // namespace heed
