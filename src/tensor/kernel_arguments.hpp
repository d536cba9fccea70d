#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "tensor/kinds.hpp"
#include "tensor/view.hpp"

// The plain structs that cross the Backend interface. backend.hpp explains the letters in the shapes.
namespace heed {

/// A list of integers on the host. A back end plans its work from it, and copies during the call what its kernels need.
struct IndexView : std::span<const int> {
  IndexView() = default;
  explicit IndexView(std::span<const int> values) : span(values) {}

  int count() const { return static_cast<int>(size()); }
  IndexView range(int first, int length) const { return IndexView(subspan(first, length)); }
};

/// The place for a kernel's result, which either replaces what is there or is added to it.
struct Target {
  View view;
  bool accumulate = false;
};

/// A factor of a matrix product. Its rows() and cols() are those after any transposition.
struct Operand {
  View view;
  bool transposed = false;

  int rows() const { return transposed ? view.cols : view.rows; }
  int cols() const { return transposed ? view.rows : view.cols; }
};

inline Operand transposed(const View& view) { return {view, true}; }

/// What follows a product c [M, N] while it is still in registers: c = relu(c + bias).
struct Epilogue {
  /// The bias is [1, N], or no matrix.
  View bias;
  bool relu = false;
  /// This is only a hint: the next kernel will read it, and it is not likely to be in cache.
  View soon;
};

/// The right-hand factor of a product, [depth, cols], in the back end's own layout.
struct Packed {
  /// This holds Backend::packed_size() floats.
  View memory;
  int depth = 0;
  int cols = 0;
  Precision precision = Precision::float32;

  explicit operator bool() const { return static_cast<bool>(memory); }
};

/// Whether element (i, j) is dropped depends on `key`, row_keys[i] and j alone, so no mask is ever stored.
/// backend/reference/layers.cpp has the hash, which every back end must follow.
struct DropoutMask {
  float rate = 0;
  uint64_t key = 0;
  IndexView row_keys;
};

/// The arguments of a residual sum with layer normalisation:
///   sum    = residual + dropout(branch)
///   normed = (sum - mean) / sqrt(variance + epsilon) * gain + bias, with the mean and variance of each row
/// gain and bias are [1, D], and the other matrices are [T, D]. If `bias` is no matrix, this is RMS normalisation: the
/// mean counts as 0, and the bias has no gradient.
struct ResidualNorm {
  DropoutMask mask;
  View gain;
  View bias;
  float epsilon;
  View sum;
  /// The forward pass leaves each row's mean and 1 / sqrt(variance + epsilon) here, as [T, 2].
  View moments;
};

/// Each gradient has the shape of the matrix that it is named after.
struct ResidualNormGradients {
  /// This one is the input.
  View normed;
  /// If it accumulates, it already holds what reached `sum` by other ways. The total is the residual's gradient too.
  Target sum;
  /// This is overwritten, and may be the same memory as `normed`.
  View branch;
  /// These two are added to.
  View gain;
  View bias;
};

/// One step of a recurrent cell for B sentences. The gates lie side by side as in PyTorch: r, z and n for a GRU, which
/// makes [B, 3 D], and i, f, g and o for an LSTM, which makes [B, 4 D].
struct CellStep {
  /// This is the input's share of the gates, W x + b.
  View input_gates;
  /// This is the share of the last output, U h + c.
  View state_gates;
  /// This is a GRU's last output or an LSTM's last memory, [B, D].
  View previous;
};

/// Attention within sequences: the queries of sequence s see the keys of sequence s, which are the rows
/// [query_offsets[s], query_offsets[s + 1]) and [key_offsets[s], key_offsets[s + 1]).
struct SequenceOffsets {
  IndexView query_offsets;
  IndexView key_offsets;
  /// If this is set, the query at position t sees no key after position t.
  bool causal = false;
  /// If this is above 0, the query at position t sees no key that is further from t.
  int radius = 0;

  int count() const { return query_offsets.count() - 1; }
};

/// Attention over any list of (query, key) pairs. Query i has the pairs p in [offsets[i], offsets[i + 1]), and the key
/// of pair p is row keys[p].
struct Pairs {
  IndexView offsets;
  IndexView keys;

  int queries() const { return offsets.count() - 1; }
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

/// The arguments of out = softmax(scale * queries keys') values, which is taken in each of `heads` equal ranges of
/// columns. queries and out are [Q, heads * d]. Keys and values are [K, kv heads * d], and each of their heads serves
/// an equal run of the queries' heads.
struct DotAttention {
  View queries;
  View keys;
  View values;
  int heads;
  float scale;

  int width() const { return queries.cols / heads; }
  /// Returns where the keys and values start for the head whose queries start at column `col`.
  int kv_col(int col) const { return col / (queries.cols / keys.cols * width()) * width(); }
};

struct DotAttentionGradients {
  /// This one is the input, [Q, D].
  View output;
  /// These three are added to.
  View queries;
  View keys;
  View values;
};

/// The arguments of the label-smoothed cross-entropy, summed over T tokens:
///   log p = log_softmax(hidden weights' + bias)
///   loss  = -sum over t of ((1 - smoothing) log p[t, targets[t]] + smoothing * mean(log p[t]))
/// hidden is [T, D], weights is [V, D], and bias is [1, V].
struct OutputLoss {
  View hidden;
  View weights;
  View bias;
  IndexView targets;
  float smoothing;
};

struct OutputLossGradients {
  /// This is overwritten.
  View hidden;
  /// These two are added to. `weights` may have fewer rows than V, or none, and then stands for the last ones.
  View weights;
  View bias;
};

/// Where to put what decoding needs of the [T, V] log-probabilities.
struct TopK {
  /// These get the k likeliest tokens of each row, as int32, and their log-probabilities. Both are [T, k], with the
  /// best first and the lowest token first among equals. k may be 0. A place that no finite logit fills gets NaN.
  View tokens;
  View log_probabilities;
  /// This is empty, or has W tokens for each row, whose log-probabilities go to the [T, W] matrix after it. A negative
  /// token gives an unspecified value.
  IndexView wanted;
  View wanted_log_probabilities;
  /// These tokens, in rising order, count in the softmax but are never among the k. At least k others must be left.
  IndexView barred;

  int k() const { return tokens.cols; }
  int wanted_a_row() const { return wanted.empty() ? 0 : wanted_log_probabilities.cols; }
};

/// The constants of one Adam update, for a gradient g that is first multiplied by gradient_scale:
///   m       = beta1 m + (1 - beta1) g
///   v       = beta2 v + (1 - beta2) g^2
///   weights = keep * weights - rate * m / (sqrt(v / v_correction) + epsilon)
struct AdamStep {
  float gradient_scale;
  float beta1;
  float beta2;
  float epsilon;
  /// The rate includes the correction of m's bias.
  float rate;
  float v_correction;
  float keep;
};

}  // namespace heed
