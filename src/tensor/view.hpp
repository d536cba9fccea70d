#pragma once

#include <cstddef>

namespace heed {

/// A row-major matrix in a back end's memory, not owned. The default is no matrix.
struct View {
  float* data = nullptr;
  int rows = 0;
  int cols = 0;
  /// Floats from one row to the next.
  ptrdiff_t stride = 0;

  explicit operator bool() const { return data != nullptr; }
  size_t size() const { return static_cast<size_t>(rows) * cols; }
  bool contiguous() const { return stride == cols || rows <= 1; }
  float* row(int index) const { return data + index * stride; }

  View block(int first_row, int row_count, int first_col, int col_count) const {
    return {row(first_row) + first_col, row_count, col_count, stride};
  }
  View row_range(int first, int count) const { return block(first, count, 0, cols); }
  View col_range(int first, int count) const { return block(0, rows, first, count); }
  /// The same floats in rows of another length. Needs contiguous().
  View reshaped(int new_cols) const { return {data, static_cast<int>(size() / new_cols), new_cols, new_cols}; }
};

inline View dense(float* data, int rows, int cols) { return {data, rows, cols, cols}; }

template <typename Integer>
constexpr Integer ceil_div(Integer value, Integer divisor) {
  return (value + divisor - 1) / divisor;
}

template <typename Integer>
constexpr Integer round_up(Integer value, Integer multiple) {
  return ceil_div(value, multiple) * multiple;
}

}  // namespace heed
