#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <span>
#include <vector>

#include "base/random.hpp"
#include "tensor/view.hpp"

// Plain double-precision arithmetic, to write formulas in and to judge the engine by. It shares no code with it.
namespace heed::testing {

struct Matrix {
  Matrix() = default;
  Matrix(int row_count, int col_count, double value = 0);
  Matrix(int row_count, int col_count, const std::function<double(int, int)>& value_at);
  /// A number stands for a matrix of any shape.
  Matrix(double value) : Matrix(1, 1, value) {}  // NOLINT(google-explicit-constructor)
  /// The view must be of a device that shares the host's memory, as it must for write_to().
  Matrix(const View& view);  // NOLINT(google-explicit-constructor)
  /// One row.
  explicit Matrix(std::span<const float> floats);

  double& operator()(int row, int col) { return values[static_cast<size_t>(row) * cols + col]; }
  double operator()(int row, int col) const { return values[static_cast<size_t>(row) * cols + col]; }
  Matrix row_range(int first, int count) const;
  Matrix col_range(int first, int count) const;
  Matrix row(int index) const { return row_range(index, 1); }
  /// Zeros for a negative index.
  Matrix rows_at(std::span<const int> indices) const;
  Matrix reshaped(int new_cols) const;
  /// The transpose.
  Matrix t() const;
  Matrix map(const std::function<double(double)>& function) const;
  /// [rows, 1]
  Matrix row_sums() const;
  /// [1, cols]
  Matrix column_sums() const { return t().row_sums().t(); }
  double sum() const;
  double norm() const;
  void write_to(const View& view) const;

  int rows = 0;
  int cols = 0;
  std::vector<double> values;
};

// Element-wise. A side with one row, or one column, is repeated.
Matrix operator+(const Matrix& a, const Matrix& b);
Matrix operator-(const Matrix& a, const Matrix& b);
Matrix operator*(const Matrix& a, const Matrix& b);
Matrix operator/(const Matrix& a, const Matrix& b);

Matrix matmul(const Matrix& a, const Matrix& b);
/// In these two, `a` may be empty.
Matrix above(const Matrix& a, const Matrix& b);
Matrix beside(const Matrix& a, const Matrix& b);

/// Normally distributed, and exact as floats.
Matrix random_matrix(Random& random, int rows, int cols, double spread = 1);

/// Whether each element is within tolerance * (1 + |expected|). NaN is close to nothing.
::testing::AssertionResult close(const Matrix& actual, const Matrix& expected, double tolerance = 2e-5);

struct Differencing {
  double step;
  /// As a share of the gradient's norm.
  double tolerance;
};
// The precision that the function works in.
constexpr Differencing in_double{1e-6, 1e-4};
constexpr Differencing in_float{2e-3, 1e-2};

/// Whether `gradient` is that of function() by `x`, which it reads: a central difference along a random direction.
::testing::AssertionResult is_gradient(const Matrix& gradient, Matrix& x, const std::function<double()>& function,
                                       Differencing differencing = in_double);

}  // namespace heed::testing
