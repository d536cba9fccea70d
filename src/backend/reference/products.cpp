// Matrix products. A packed matrix is simply [depth, cols] floats, which for int8 have been rounded to 8 bits.
#include "backend/reference/maps.hpp"

namespace heed {

FloatArray matrix_product(const ArrayRef& a, const ArrayRef& b, Precision precision) {
  if (precision == Precision::bfloat16) {
    const auto rounded = [](const ArrayRef& x) { return FloatArray(x.cast<Eigen::bfloat16>().cast<float>()); };
    return matrix_product(rounded(a), rounded(b));
  }
  FloatArray c(a.rows(), b.cols());
  c.matrix().noalias() = a.matrix() * b.matrix();
  return c;
}

void ReferenceBackend::gemm(const Operand& a, const Operand& b, const Target& c, const Epilogue& epilogue) {
  const FloatArray a_turned = a.transposed ? FloatArray(array(a.view).transpose()) : FloatArray();
  const FloatArray b_turned = b.transposed ? FloatArray(array(b.view).transpose()) : FloatArray();
  const FloatArray product = matrix_product(a.transposed ? ArrayRef(a_turned) : ArrayRef(array(a.view)),
                                            b.transposed ? ArrayRef(b_turned) : ArrayRef(array(b.view)), precision_);
  put(array(c.view), product, c.accumulate);
  finish(c.view, epilogue);
}

void ReferenceBackend::finish(const View& c, const Epilogue& epilogue) {
  if (epilogue.bias) axpby(1, epilogue.bias, 1, c);
  if (epilogue.relu) apply(Activation::relu, c, c);
}

size_t ReferenceBackend::packed_size(int depth, int cols, Precision /*precision*/) { return size_t{1} * depth * cols; }

void ReferenceBackend::pack(const Operand& b, const Packed& packed, int first_col) {
  ArrayMap weights = array(matrix_of(packed).col_range(first_col, b.cols()));
  weights = b.transposed ? FloatArray(array(b.view).transpose()) : FloatArray(array(b.view));
  if (packed.precision != Precision::int8) return;
  // Each column gets the levels -127 to 127, on a scale of its own.
  const FloatRow steps = weights.abs().colwise().maxCoeff().max(least_range) / 127;
  for (int k = 0; k < packed.depth; ++k) weights.row(k) = steps * (weights.row(k) / steps).rint();
}

void ReferenceBackend::gemm_packed(const View& a, const Packed& b, const Target& c, const Epilogue& epilogue) {
  put(array(c.view), times_packed(a, b), c.accumulate);
  finish(c.view, epilogue);
}

void ReferenceBackend::gather_packed(const Packed& table, const IndexView& indices, const View& out) {
  const std::span<const int> cols = indices;
  for (int i = 0; i < out.rows; ++i) {
    if (cols[i] < 0) {
      row(out, i).setZero();
    } else {
      row(out, i) = column(matrix_of(table).col_range(cols[i], 1)).transpose();
    }
  }
}

}  // namespace heed
