#pragma once

#include <optional>
#include <vector>

#include "backend/gpu/queue.hpp"
#include "backend/gpu/sizes.hpp"
#include "tensor/device_buffer.hpp"

namespace heed::gpu {

/// Turns each call into launches of the kernels in kernels/. The files of this folder hold the calls by topic.
class GpuBackend final : public Backend {
 public:
  explicit GpuBackend(Queue& queue) : queue_(queue) {}
  ~GpuBackend() override { own_.reset(); }

  bool shares_host_memory() const override { return false; }
  size_t largest_buffer() const override { return queue_.facts().largest_buffer; }
  Buffer allocate(size_t bytes) override;
  void release(Buffer buffer, size_t bytes) override;
  void discard(Buffer /*buffer*/, size_t /*bytes*/) override {}
  void upload(std::span<const std::byte> from, const View& to) override;
  void download(const View& from, std::span<std::byte> to) override;

  void set_precision(Precision precision) override { precision_ = precision; }
  void gemm_stacked(const Operand& a, const Operand& b, const View& c, int count) override;
  void gemm(const Operand& a, const Operand& b, const Target& c, const Epilogue& epilogue) override;
  size_t packed_size(int depth, int cols, Precision precision) override;
  void pack(const Operand& b, const Packed& packed, int first_col) override;
  void gemm_packed(const View& a, const Packed& b, const Target& c, const Epilogue& epilogue) override;
  void gather_packed(const Packed& table, const IndexView& indices, const View& out) override;
  void fill(const View& x, float value) override;
  void axpby(float a, const View& x, float b, const View& y) override;
  void multiply(const View& a, const View& b, const Target& out) override;
  void apply(Activation function, const View& x, const View& y) override;
  void apply_backward(Activation function, const View& saved, const View& gradient) override;
  void combine(Combination function, const View& a, const View& b, const View& out) override;
  void combine_backward(Combination function, const View& a, const View& b, const View& a_gradient,
                        const View& b_gradient) override;
  void sum_rows(const View& x, const Target& row) override;
  void sum_columns(const View& x, const View& column) override;
  void gather(const View& table, const IndexView& indices, const View& out) override;
  void scatter(const View& rows, const IndexView& indices, const View& table) override;
  void scatter_add(const View& rows, const IndexView& indices, const View& table) override;
  void dropout(const View& x, const DropoutMask& mask, const View& y) override;
  void residual_norm(const View& residual, const View& branch, const ResidualNorm& norm, const View& normed) override;
  void residual_norm_backward(const ResidualNorm& norm, const ResidualNormGradients& gradients) override;
  void gru(const CellStep& step, const View& output) override;
  void gru_backward(const CellStep& step, const View& output_gradient, const CellStep& gradients) override;
  void lstm(const CellStep& step, const View& output, const View& memory) override;
  void lstm_backward(const CellStep& step, const View& output_gradient, const View& memory_gradient,
                     const CellStep& gradients) override;
  void rotate(const View& x, const View& angles, float direction, const Target& out) override;
  size_t attention_saved_size(const SequenceOffsets& sequences, int heads) override;
  void attention(const DotAttention& attention, const SequenceOffsets& sequences, const View& out,
                 const View& saved) override;
  void attention_backward(const DotAttention& attention, const SequenceOffsets& sequences, const View& saved,
                          const DotAttentionGradients& gradients) override;
  void pair_attention(const DotAttention& attention, const Pairs& pairs, const View& out) override;
  void pair_dot(const View& queries, const View& keys, const Pairs& pairs, const View& scores) override;
  void pair_read(const View& weights, const View& values, const Pairs& pairs, const Target& out) override;
  void pair_spread(const View& weights, const View& queries, const Pairs& pairs, const View& out) override;
  void pair_product(const View& queries, const View& keys, const Pairs& pairs, const View& out) override;
  void pair_product_backward(const View& queries, const View& keys, const Pairs& pairs, const View& gradient,
                             const View& query_gradient, const View& key_gradient) override;
  void pair_additive(const View& queries, const View& keys, const View& v, const Pairs& pairs,
                     const View& scores) override;
  void pair_additive_backward(const View& queries, const View& keys, const View& v, const Pairs& pairs,
                              const View& gradient, const View& query_gradient, const View& key_gradient,
                              const View& v_gradient) override;
  void pair_softmax(const View& scores, const Pairs& pairs, const View& weights) override;
  void pair_softmax_backward(const View& weights, const Pairs& pairs, const View& gradient) override;
  void pair_entmax(Entmax function, const View& scores, const Pairs& pairs, const View& weights) override;
  void pair_entmax_backward(Entmax function, const View& weights, const Pairs& pairs, const View& gradient) override;
  size_t output_loss_scratch_size(const OutputLoss& loss) override;
  void output_loss(const OutputLoss& loss, const OutputLossGradients* gradients, const View& scratch,
                   const View& total) override;
  void top_k(const View& hidden, const Packed& weights, const View& bias, const TopK& out) override;
  void sum_and_square(std::span<const View> terms, const View& squared_norm) override;
  void normalize_rows(const View& x, float length, double epsilon) override;
  void adam(const AdamStep& step, const View& gradient, const View& m, const View& v, const View& weights) override;

 private:
  /// Launches a kernel whose first two arguments are the shape of its EACH_ELEMENT loop.
  template <typename... Values>
  void each_element(const char* kernel, int rows, int cols, const Values&... values) {
    queue_.launch(kernel, element_groups(rows, cols), rows, cols, values...);
  }
  template <typename... Values>
  void each_element(const char* kernel, const View& shape, const Values&... values) {
    each_element(kernel, shape.rows, shape.cols, values...);
  }
  static int element_groups(int rows, int cols);
  /// Launches a kernel in which a team takes each of `count` items. The count is its first argument.
  template <typename... Values>
  void each_team(const char* kernel, int count, const Values&... values) {
    queue_.launch(kernel, ceil_div<int>(count, group_teams), count, values...);
  }
  template <typename... Values>
  void each_tile(const char* kernel, bool of_keys, const DotAttention& attention, const SequenceOffsets& sequences,
                 const View& saved, const Values&... values);

  /// Returns memory that serves until the next call.
  View own_matrix(int rows, int cols);
  void multiply_in(Precision precision, const Operand& a, const Operand& b, const Target& c, int count = 1);
  void finish(const View& c, const Epilogue& epilogue);
  /// `norm` may be null. The kernel sum_rows says what is summed.
  void sum_down(const View& x, const Target& sums, const ResidualNorm* norm, const View& weighted);
  /// Adds up a row of floats into one float64.
  void add_up(const View& parts, const Target& total);

  /// Lists which items go to each row, in their order. The kernels' BINS say how.
  struct Bins {
    std::vector<int> offsets;
    std::vector<int> members;
    std::vector<int> targets;

    int count() const { return static_cast<int>(targets.size()); }
  };
  /// Each of these is valid until its next call. Items with a negative row are left out.
  const Bins& bins_of(std::span<const int> rows);
  std::span<const int> queries_of(const Pairs& pairs);
  void sum_by_query(const View& factor, const View& keys, const Pairs& pairs, const Target& out);
  void sum_by_key(const View& factor, const View& queries, const Pairs& pairs, const View& out);

  Queue& queue_;
  Precision precision_ = Precision::float32;
  std::optional<DeviceBuffer> own_;
  Bins bins_;
  std::vector<int> next_places_;
  std::vector<int> queries_;
};

}  // namespace heed::gpu
