#pragma once

#include <cstddef>
#include <span>

#include "tensor/kernel_arguments.hpp"

namespace heed {

/// The kernels that everything above runs on. Callers have checked the shapes. One instance serves one worker.
/// A `scratch` argument has the number of floats that the matching *_size call gave.
class Backend {
 public:
  virtual ~Backend() = default;

  // Memory

  /// Zeroed, and aligned to at least 64 bytes.
  virtual void* allocate(size_t bytes) = 0;
  virtual void release(void* memory, size_t bytes) = 0;
  /// Keeps an allocation, but not its contents.
  virtual void discard(void* memory, size_t bytes) = 0;
  virtual void upload(std::span<const float> from, const View& to) = 0;
  virtual void download(const View& from, std::span<float> to) = 0;

  // Matrix products

  virtual void gemm(const Operand& a, const Operand& b, const Target& c, const Epilogue& epilogue) = 0;
  virtual size_t packed_size(int depth, int cols, Precision precision) = 0;
  /// `b` may also be in host memory.
  virtual void pack(const Operand& b, const Packed& packed) = 0;
  virtual void gemm_packed(const View& a, const Packed& b, const Target& c, const Epilogue& epilogue) = 0;
  /// As gather(), of the columns of a packed matrix.
  virtual void gather_packed(const Packed& table, std::span<const int> indices, const View& out) = 0;

  // General operations

  virtual void fill(const View& x, float value) = 0;
  /// y = a * x + b * y, where y is not read if b is 0. `x` may be one row, which then serves every row.
  virtual void axpby(float a, const View& x, float b, const View& y) = 0;
  /// Element-wise. `b` may be one column, which then serves every column.
  virtual void multiply(const View& a, const View& b, const Target& out) = 0;
  /// `y` may be `x`.
  virtual void apply(Activation function, const View& x, const View& y) = 0;
  /// gradient *= f'. `saved` is f's input if slope_needs_input(f), and else its output.
  virtual void apply_backward(Activation function, const View& saved, const View& gradient) = 0;
  virtual void sum_rows(const View& x, const Target& row) = 0;
  virtual void sum_columns(const View& x, const View& column) = 0;
  /// out[i] = table[indices[i]], or zeros for a negative index.
  virtual void gather(const View& table, std::span<const int> indices, const View& out) = 0;
  /// table[indices[i]] = rows[i]
  virtual void scatter(const View& rows, std::span<const int> indices, const View& table) = 0;
  virtual void scatter_add(const View& rows, std::span<const int> indices, const View& table) = 0;
  /// `y` may be `x`.
  virtual void dropout(const View& x, const DropoutMask& mask, const View& y) = 0;

  // Fused layers

  /// `residual` may be no matrix.
  virtual void residual_norm(const View& residual, const View& branch, const ResidualNorm& norm,
                             const View& normed) = 0;
  virtual void residual_norm_backward(const ResidualNorm& norm, const ResidualNormGradients& gradients) = 0;
  virtual void gru(const CellStep& step, const View& output) = 0;
  /// Overwrites `gradients`.
  virtual void gru_backward(const CellStep& step, const View& output_gradient, const CellStep& gradients) = 0;
  virtual void lstm(const CellStep& step, const View& output, const View& memory) = 0;
  virtual void lstm_backward(const CellStep& step, const View& output_gradient, const View& memory_gradient,
                             const CellStep& gradients) = 0;

  // Attention within segments

  virtual size_t attention_saved_size(const SequenceOffsets& sequences, int heads) = 0;
  /// `saved` keeps the weights for attention_backward, and may be null.
  virtual void attention(const DotAttention& attention, const SequenceOffsets& sequences, const View& out,
                         float* saved) = 0;
  virtual void attention_backward(const DotAttention& attention, const SequenceOffsets& sequences, const float* saved,
                                  const DotAttentionGradients& gradients) = 0;

  // Attention over pairs. A value for each pair is a dense column. i is a pair's query, and j its key.

  /// For decoding: it has no backward.
  virtual void pair_attention(const DotAttention& attention, const Pairs& pairs, const View& out) = 0;
  /// scores[p] = queries[i] . keys[j]
  virtual void pair_dot(const View& queries, const View& keys, const Pairs& pairs, const View& scores) = 0;
  /// out[i] = sum of weights[p] * values[j]
  virtual void pair_read(const View& weights, const View& values, const Pairs& pairs, const Target& out) = 0;
  /// out[j] += weights[p] * queries[i]
  virtual void pair_spread(const View& weights, const View& queries, const Pairs& pairs, const View& out) = 0;
  /// out[p] = queries[i] * keys[j]
  virtual void pair_product(const View& queries, const View& keys, const Pairs& pairs, const View& out) = 0;
  /// Adds to the last two.
  virtual void pair_product_backward(const View& queries, const View& keys, const Pairs& pairs, const View& gradient,
                                     const View& query_gradient, const View& key_gradient) = 0;
  /// scores[p] = v . tanh(queries[i] + keys[j])
  virtual void pair_additive(const View& queries, const View& keys, const View& v, const Pairs& pairs,
                             const View& scores) = 0;
  /// Adds to the last three.
  virtual void pair_additive_backward(const View& queries, const View& keys, const View& v, const Pairs& pairs,
                                      const View& gradient, const View& query_gradient, const View& key_gradient,
                                      const View& v_gradient) = 0;
  /// Over each query's pairs.
  virtual void pair_softmax(const View& scores, const Pairs& pairs, const View& weights) = 0;
  /// Turns the weights' gradient into the scores', in place.
  virtual void pair_softmax_backward(const View& weights, const Pairs& pairs, const View& gradient) = 0;

  // The output layer. Neither kernel ever holds the whole rows x vocabulary matrix.

  virtual size_t output_loss_scratch_size(const OutputLoss& loss) = 0;
  /// `gradients` may be null.
  virtual double output_loss(const OutputLoss& loss, const OutputLossGradients* gradients, float* scratch) = 0;
  virtual void top_k(const View& hidden, const Packed& weights, const View& bias, const TopK& scan) = 0;

  // Optimisation, on contiguous matrices

  /// Adds the other parts to the first, in order, and returns the squared norm of that sum.
  virtual double sum_and_square(std::span<const View> parts) = 0;
  virtual void adam(const AdamStep& step, const View& gradient, const View& m, const View& v, const View& weights) = 0;
};

}  // namespace heed
