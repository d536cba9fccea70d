#pragma once

#include "backend/host_backend.hpp"

namespace heed {

/// Every kernel, written as plainly as Eigen allows and on one thread. It defines what the fast kernels must compute,
/// and it serves the processors that have none. The files of this folder hold the kernels by topic.
class ReferenceBackend : public HostBackend {
 public:
  void set_precision(Precision precision) override { precision_ = precision; }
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
  // These show a device's memory to Eigen. maps.hpp defines them, which keeps Eigen out of this header.
  auto array(const View& view) const;
  auto row(const View& view, int index = 0) const;
  auto column(const View& view) const;
  template <typename Element>
  Element* elements(const View& view) const {
    return reinterpret_cast<Element*>(first_byte(view));
  }

  /// Returns the product of `a` and `b`, in b's precision.
  auto times_packed(const View& a, const Packed& b) const;
  void finish(const View& c, const Epilogue& epilogue);

  /// Calls body(i, first, count) for each query i, whose pairs are [first, first + count).
  template <typename Body>
  void each_query(const Pairs& pairs, const Body& body) const;
  /// Calls body(p, i, j) for each pair p, of query i and key j.
  template <typename Body>
  void each_pair(const Pairs& pairs, const Body& body) const;
  /// Calls body(i, first, count) for each query i, which sees the keys [first, first + count).
  template <typename Body>
  void each_query(const SequenceOffsets& sequences, const Body& body) const;

  Precision precision_ = Precision::float32;
};

}  // namespace heed
