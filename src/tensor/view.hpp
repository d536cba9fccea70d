#pragma once

#include <cstddef>
#include <type_traits>

namespace heed {

/// A handle to one allocation of a device's memory. Only the back end knows what it stands for, so the type that it
/// points to is never defined.
using Buffer = struct Allocation*;

enum class ElementType { float32, float64, int32 };

constexpr size_t size_of(ElementType type) { return type == ElementType::float64 ? 8 : 4; }

template <typename Element>
constexpr ElementType element_type() {
  using Plain = std::remove_const_t<Element>;
  static_assert(std::is_same_v<Plain, float> || std::is_same_v<Plain, double> || std::is_same_v<Plain, int>);
  if (std::is_same_v<Plain, int>) return ElementType::int32;
  return std::is_same_v<Plain, float> ? ElementType::float32 : ElementType::float64;
}

/// A row-major matrix in a device's memory, which it does not own. Element (i, j) is element
/// offset + i * stride + j of the buffer. The default is no matrix.
struct View {
  Buffer buffer = nullptr;
  ptrdiff_t offset = 0;
  int rows = 0;
  int cols = 0;
  int stride = 0;
  ElementType type = ElementType::float32;

  explicit operator bool() const { return buffer != nullptr; }
  size_t size() const { return static_cast<size_t>(rows) * cols; }
  bool contiguous() const { return stride == cols || rows <= 1; }

  View block(int first_row, int row_count, int first_col, int col_count) const {
    return {buffer, offset + ptrdiff_t{first_row} * stride + first_col, row_count, col_count, stride, type};
  }
  View row_range(int first, int count) const { return block(first, count, 0, cols); }
  View col_range(int first, int count) const { return block(0, rows, first, count); }
  /// Returns the same elements in rows of another length. The view must be contiguous.
  View reshaped(int new_cols) const {
    return {buffer, offset, static_cast<int>(size() / new_cols), new_cols, new_cols, type};
  }
  /// Returns the diagonal of a square matrix, as a column.
  View diagonal() const { return {buffer, offset, rows, 1, stride + 1, type}; }
};

template <typename Integer>
constexpr Integer ceil_div(Integer value, Integer divisor) {
  return (value + divisor - 1) / divisor;
}

template <typename Integer>
constexpr Integer round_up(Integer value, Integer multiple) {
  return ceil_div(value, multiple) * multiple;
}

}  // namespace heed
