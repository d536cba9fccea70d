// This is the CPU back end for one Highway target. Its kernels are defined in the files of this folder, by topic.
#if defined(HEED_KERNELS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef HEED_KERNELS_INL
#undef HEED_KERNELS_INL
#else
#define HEED_KERNELS_INL
#endif

#include "backend/cpu/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace heed::HWY_NAMESPACE {

/// A product is worked in tiles of this many rows and vectors, whose sums fill three quarters of the registers.
inline constexpr int tile_rows = 6;
inline constexpr int tile_vectors = vector_registers / 8;
/// A packed matrix is a row of panels, each [depth, panel_cols] and contiguous.
inline constexpr int panel_cols = tile_vectors * lanes;

/// These targets have no instruction for pairs of bfloat16, and imitate it, so that any machine can test the rest.
inline constexpr bool imitates_pair_dots = HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_SSE4;

void run(const Product& product);
/// Does what run() does, on factors whose elements are each a pair of terms in bfloat16.
void run_pairs(const Product& product);
/// Writes or adds a b to c on this thread, after rounding both factors. `soon` is fetched meanwhile.
void run_in_bfloat16(const Operand& a, const Operand& b, const Target& c, const float* bias, bool relu,
                     const View& soon);
/// Writes the transpose of `from` [M, N] to `to` [N, M], with zeros after each row up to a whole number of vectors.
void transpose_padded(const View& from, float* to, ptrdiff_t to_stride);
/// Copies `from` to `to`, both [M, N], and pads the rows likewise.
void copy_padded(const View& from, float* to, ptrdiff_t to_stride);

/// Holds the left factor of a product with a packed matrix: as it is for float32, and quantised for int8.
struct LeftFactor {
  View values;
  /// values(i, k) is about offsets[i] + scales[i] * bytes[i * byte_stride + k]. On ARM the bytes are signed.
  const uint8_t* bytes = nullptr;
  ptrdiff_t byte_stride = 0;
  const float* scales = nullptr;
  const float* offsets = nullptr;
};

class CpuBackend final : public SharedKernels {
 public:
  using SharedKernels::SharedKernels;

  void set_precision(Precision precision) override {
    rounds_ = precision == Precision::bfloat16 && (dots().pairs || imitates_pair_dots);
  }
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
  /// Returns false, having done nothing, for heads of an unusual number or width, and for heads that share keys.
  bool pair_attention_in_registers(const DotAttention& attention, const Pairs& pairs, const View& out);

  LeftFactor left_factor(const View& a, const Packed& b);
  /// Writes or adds a b[:, first_col .. first_col + c.cols) to c, on this thread. `bias` is for those columns, or null.
  void multiply_columns(const LeftFactor& a, const Packed& b, int first_col, const Target& c, const float* bias,
                        bool relu) const;

  static size_t int8_size(int depth, int cols);
  static void pack_int8(const Operand& b, const Packed& packed, int first_col);
  static void unpack_int8(const Packed& table, int col, float* out);
  LeftFactor quantise(const View& a);
  void multiply_int8(const LeftFactor& a, const Packed& b, int first_col, const Target& c, const float* bias,
                     bool relu) const;

  /// This tells whether gemm() and output_loss() round their factors to bfloat16.
  bool rounds_ = false;
};

}  // namespace heed::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
