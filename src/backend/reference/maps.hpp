#pragma once

#include <Eigen/Core>
#include <algorithm>

#include "backend/reference/backend.hpp"

// Eigen's arrays work element by element. matrix_product() is the one way to multiply matrices, which keeps builds
// short.
namespace heed {

using FloatArray = Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using FloatRow = Eigen::Array<float, 1, Eigen::Dynamic>;
using FloatColumn = Eigen::Array<float, Eigen::Dynamic, 1>;
using ArrayMap = Eigen::Map<FloatArray, Eigen::Unaligned, Eigen::OuterStride<>>;
using ArrayRef = Eigen::Ref<const FloatArray>;

inline auto ReferenceBackend::array(const View& view) const {
  return ArrayMap(elements<float>(view), view.rows, view.cols, Eigen::OuterStride<>(view.stride));
}

inline auto ReferenceBackend::row(const View& view, int index) const {
  return Eigen::Map<FloatRow>(elements<float>(view.row_range(index, 1)), view.cols);
}

inline auto ReferenceBackend::column(const View& view) const {
  return Eigen::Map<FloatColumn, Eigen::Unaligned, Eigen::InnerStride<>>(elements<float>(view), view.rows,
                                                                         Eigen::InnerStride<>(view.stride));
}

/// Returns a [M, K] times b [K, N]. With bfloat16, both are first rounded to it.
FloatArray matrix_product(const ArrayRef& a, const ArrayRef& b, Precision precision = Precision::float32);
/// Returns f(x), element by element.
FloatArray activated(Activation function, const ArrayRef& x);

/// Returns exp(x) / sum(exp(x)).
inline FloatRow softmax(const FloatRow& x) {
  const FloatRow exponentials = (x - x.maxCoeff()).exp();
  return exponentials / exponentials.sum();
}

/// Returns the scores' gradient, given their softmax and its gradient.
inline FloatRow softmax_backward(const FloatRow& weights, const FloatRow& gradient) {
  return weights * (gradient - (weights * gradient).sum());
}

/// With int8, this stands in for a range of zero, which would make a step of zero.
inline constexpr float least_range = 1e-30F;

inline View matrix_of(const Packed& packed) {
  return {packed.memory.buffer, packed.memory.offset, packed.depth, packed.cols, packed.cols};
}

inline auto ReferenceBackend::times_packed(const View& a, const Packed& b) const {
  FloatArray left = array(a);
  // With int8, each row is rounded to 256 even levels from its lowest value to its highest, zero included.
  for (int i = 0; b.precision == Precision::int8 && i < a.rows; ++i) {
    const float low = std::min(left.row(i).minCoeff(), 0.0F);
    const float step = std::max(std::max(left.row(i).maxCoeff(), 0.0F) - low, least_range) / 255;
    left.row(i) = low + step * ((left.row(i) - low) / step).rint();
  }
  return matrix_product(left, array(matrix_of(b)));
}

inline void put(ArrayMap place, const ArrayRef& values, bool accumulate) {
  if (accumulate) {
    place += values;
  } else {
    place = values;
  }
}

}  // namespace heed
