#pragma once

#include <cstddef>
#include <span>

#include "tensor/kernel_arguments.hpp"

namespace heed {

/// The kernels that all the layers after this one run on. One instance serves one worker. backend/reference writes
/// each kernel out plainly, and so defines it.
///
/// Callers have checked the shapes, and matrices are float32 unless a comment says otherwise. No kernel returns a
/// result to the host, so a device may work behind the caller's back. The calls to all the back ends of one device
/// must take effect in the order in which they were made, and only download() has to wait for them.
///
/// In shapes, T counts tokens, D is the model's width, V counts the vocabulary's pieces, Q counts queries, K keys, and
/// P pairs of a query and a key. x' is the transpose of x.
class Backend {
 public:
  virtual ~Backend() = default;

  // Memory

  /// Tells whether a buffer is simply an address in the host's memory, which lets tensor/ skip its copies.
  virtual bool shares_host_memory() const = 0;
  /// Returns zeroed memory that is aligned to at least 64 bytes.
  virtual Buffer allocate(size_t bytes) = 0;
  /// Returns the most bytes that one buffer may have.
  virtual size_t largest_buffer() const { return SIZE_MAX; }
  virtual void release(Buffer buffer, size_t bytes) = 0;
  /// Keeps an allocation, but need not keep its contents.
  virtual void discard(Buffer buffer, size_t bytes) = 0;
  /// These two copy a matrix of any element type. On the host its rows lie end to end.
  virtual void upload(std::span<const std::byte> from, const View& to) = 0;
  virtual void download(const View& from, std::span<std::byte> to) = 0;

  // Matrix products

  /// Lets the products from here on round their factors, if the device has that precision.
  virtual void set_precision(Precision /*precision*/) {}
  /// Computes c [M, N] = a [M, K] b [K, N], and then the epilogue.
  virtual void gemm(const Operand& a, const Operand& b, const Target& c, const Epilogue& epilogue) = 0;
  /// Computes `count` products. Each of the three views holds that many matrices of one shape, one below the other.
  virtual void gemm_stacked(const Operand& a, const Operand& b, const View& c, int count) {
    for (int i = 0; i < count; ++i) {
      const auto own = [&](const View& stack) { return stack.row_range(i * (stack.rows / count), stack.rows / count); };
      gemm({own(a.view), a.transposed}, {own(b.view), b.transposed}, {own(c)}, {});
    }
  }
  /// Returns the number of floats that a packed [depth, cols] matrix takes.
  virtual size_t packed_size(int depth, int cols, Precision precision) = 0;
  /// Copies b [depth, N] into the layout and the precision of `packed`, as its columns from `first_col`. That is a
  /// multiple of 256, and so is N unless b reaches the last column.
  virtual void pack(const Operand& b, const Packed& packed, int first_col) = 0;
  /// Does what gemm() does, with a packed right factor. With int8, each row of `a` is rounded to bytes too.
  virtual void gemm_packed(const View& a, const Packed& b, const Target& c, const Epilogue& epilogue) = 0;
  /// Sets row i of out [T, depth] to column indices[i] of the table, or to zeros for a negative index.
  virtual void gather_packed(const Packed& table, const IndexView& indices, const View& out) = 0;

  // General operations

  virtual void fill(const View& x, float value) = 0;
  /// Computes y = a * x + b * y, without reading y if b is 0. x may be one row, which then serves every row.
  virtual void axpby(float a, const View& x, float b, const View& y) = 0;
  /// Computes out = a * b, element by element. b may be one column, which then serves every column.
  virtual void multiply(const View& a, const View& b, const Target& out) = 0;
  /// Computes y = f(x), element by element. y may be x.
  virtual void apply(Activation function, const View& x, const View& y) = 0;
  /// Computes gradient *= f'(x). `saved` is x if slope_needs_input(f), and otherwise it is f(x).
  virtual void apply_backward(Activation function, const View& saved, const View& gradient) = 0;
  /// Computes out = f(a, b), element by element.
  virtual void combine(Combination function, const View& a, const View& b, const View& out) = 0;
  /// Multiplies the last two arguments by the slope of f(a, b) in `a`, and by that in b.
  virtual void combine_backward(Combination function, const View& a, const View& b, const View& a_gradient,
                                const View& b_gradient) = 0;
  /// Adds up the rows of x [M, N], which gives [1, N].
  virtual void sum_rows(const View& x, const Target& row) = 0;
  /// Adds up the columns of x [M, N], which gives [M, 1].
  virtual void sum_columns(const View& x, const View& column) = 0;
  /// Sets out[i] = table[indices[i]] for each row i, or zeros for a negative index.
  virtual void gather(const View& table, const IndexView& indices, const View& out) = 0;
  /// Sets table[indices[i]] = rows[i]. The indices differ, and none is negative.
  virtual void scatter(const View& rows, const IndexView& indices, const View& table) = 0;
  /// Computes table[indices[i]] += rows[i] in the order of i, and skips a negative index.
  virtual void scatter_add(const View& rows, const IndexView& indices, const View& table) = 0;
  /// Sets y to 0 where the mask drops an element, and to x / (1 - rate) elsewhere. y may be x.
  virtual void dropout(const View& x, const DropoutMask& mask, const View& y) = 0;

  // Fused layers. Their formulas and shapes stand with their arguments.

  /// `residual` may be no matrix.
  virtual void residual_norm(const View& residual, const View& branch, const ResidualNorm& norm,
                             const View& normed) = 0;
  virtual void residual_norm_backward(const ResidualNorm& norm, const ResidualNormGradients& gradients) = 0;
  /// Computes the next output [B, D]. autodiff/ops/cells.hpp has the formulas of both cells.
  virtual void gru(const CellStep& step, const View& output) = 0;
  /// The backward kernels of both cells overwrite `gradients`, whose shapes are those of `step`.
  virtual void gru_backward(const CellStep& step, const View& output_gradient, const CellStep& gradients) = 0;
  virtual void lstm(const CellStep& step, const View& output, const View& memory) = 0;
  virtual void lstm_backward(const CellStep& step, const View& output_gradient, const View& memory_gradient,
                             const CellStep& gradients) = 0;

  // Dot-product attention within sequences

  /// Turns each pair (x[m], x[m + d/2]) of each head in x [T, heads * d] by an angle, or back by it if `direction` is
  /// -1. Row t of angles [T, d] holds the d/2 sines for token t, and then their cosines.
  virtual void rotate(const View& x, const View& angles, float direction, const Target& out) = 0;

  /// Returns the number of floats that `saved` needs in the next two kernels.
  virtual size_t attention_saved_size(const SequenceOffsets& sequences, int heads) = 0;
  /// Computes out [Q, D]. `saved` keeps what the backward pass needs, and may be no matrix.
  virtual void attention(const DotAttention& attention, const SequenceOffsets& sequences, const View& out,
                         const View& saved) = 0;
  virtual void attention_backward(const DotAttention& attention, const SequenceOffsets& sequences, const View& saved,
                                  const DotAttentionGradients& gradients) = 0;

  // Attention over pairs. Pair p has query i and key j. queries is [Q, d], and keys and values are [K, d]. scores and
  // weights are [P, 1], and contiguous.

  /// Computes dot-product attention in one pass, for decoding. It has no backward kernel.
  virtual void pair_attention(const DotAttention& attention, const Pairs& pairs, const View& out) = 0;
  /// Computes scores[p] = queries[i] . keys[j].
  virtual void pair_dot(const View& queries, const View& keys, const Pairs& pairs, const View& scores) = 0;
  /// Computes out [Q, d], where out[i] is the sum of weights[p] * values[j] over the pairs of query i.
  virtual void pair_read(const View& weights, const View& values, const Pairs& pairs, const Target& out) = 0;
  /// Adds to out [K, d]: out[j] += weights[p] * queries[i]. It is the transpose of pair_read().
  virtual void pair_spread(const View& weights, const View& queries, const Pairs& pairs, const View& out) = 0;
  /// Computes out [P, d], where out[p] = queries[i] * keys[j], element by element.
  virtual void pair_product(const View& queries, const View& keys, const Pairs& pairs, const View& out) = 0;
  /// Takes the gradient [P, d], and adds to the last two arguments.
  virtual void pair_product_backward(const View& queries, const View& keys, const Pairs& pairs, const View& gradient,
                                     const View& query_gradient, const View& key_gradient) = 0;
  /// Computes scores[p] = v . tanh(queries[i] + keys[j]), where v is [1, d].
  virtual void pair_additive(const View& queries, const View& keys, const View& v, const Pairs& pairs,
                             const View& scores) = 0;
  /// Takes the gradient [P, 1], and adds to the last three arguments.
  virtual void pair_additive_backward(const View& queries, const View& keys, const View& v, const Pairs& pairs,
                                      const View& gradient, const View& query_gradient, const View& key_gradient,
                                      const View& v_gradient) = 0;
  /// Takes the softmax over the pairs of each query. It reads only pairs.offsets, and `weights` may be `scores`.
  virtual void pair_softmax(const View& scores, const Pairs& pairs, const View& weights) = 0;
  /// Turns the weights' gradient g into the scores', in place: g = weights * (g - the query's sum of weights * g).
  virtual void pair_softmax_backward(const View& weights, const Pairs& pairs, const View& gradient) = 0;
  /// Does what pair_softmax() does with a sparse function. `weights` is not `scores`.
  virtual void pair_entmax(Entmax function, const View& scores, const Pairs& pairs, const View& weights) = 0;
  /// Turns the weights' gradient g into the scores', in place: g = s * (g - sum(s * g) / sum(s)) within each query.
  /// s is the root of the weights for entmax15. For sparsemax it is 1 where they are above 0, and otherwise 0.
  virtual void pair_entmax_backward(Entmax function, const View& weights, const Pairs& pairs, const View& gradient) = 0;

  // The output layer. Both kernels hold the [T, V] logits for a bounded number of tokens at a time.

  /// Returns the number of floats that `scratch` needs in the next kernel.
  virtual size_t output_loss_scratch_size(const OutputLoss& loss) = 0;
  /// Adds the loss to `total`, which is one float64. `gradients` may be null.
  virtual void output_loss(const OutputLoss& loss, const OutputLossGradients* gradients, const View& scratch,
                           const View& total) = 0;
  /// Searches log_softmax(hidden weights + bias), where hidden is [T, D], weights is [D, V] and bias is [1, V].
  virtual void top_k(const View& hidden, const Packed& weights, const View& bias, const TopK& out) = 0;

  // Optimisation. These matrices are contiguous.

  /// Adds the other terms to the first, in order. Then it writes that sum's squared norm to one float64.
  virtual void sum_and_square(std::span<const View> terms, const View& squared_norm) = 0;
  /// Multiplies each row of x by length / (|row| + epsilon), unless that divides by zero.
  virtual void normalize_rows(const View& x, float length, double epsilon) = 0;
  /// Updates m, v and the weights, which all have the gradient's shape.
  virtual void adam(const AdamStep& step, const View& gradient, const View& m, const View& v, const View& weights) = 0;
};

}  // namespace heed
