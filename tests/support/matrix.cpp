#include "support/matrix.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/error.hpp"
#include "tensor/host_view.hpp"

namespace heed::testing {
namespace {

template <typename Operation>
Matrix combined(const Matrix& a, const Matrix& b, Operation operation) {
  expect(a.rows == b.rows || a.rows == 1 || b.rows == 1, "matrix: rows differ");
  expect(a.cols == b.cols || a.cols == 1 || b.cols == 1, "matrix: columns differ");
  Matrix c(std::max(a.rows, b.rows), std::max(a.cols, b.cols));
  const auto at = [](const Matrix& x, int i, int j) { return x(x.rows == 1 ? 0 : i, x.cols == 1 ? 0 : j); };
  for (int i = 0; i < c.rows; ++i) {
    for (int j = 0; j < c.cols; ++j) c(i, j) = operation(at(a, i, j), at(b, i, j));
  }
  return c;
}

}  // namespace

Matrix::Matrix(int row_count, int col_count, double value)
    : rows(row_count), cols(col_count), values(static_cast<size_t>(rows) * cols, value) {}

Matrix::Matrix(int row_count, int col_count, const std::function<double(int, int)>& value_at)
    : Matrix(row_count, col_count) {
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < cols; ++j) (*this)(i, j) = value_at(i, j);
  }
}

Matrix::Matrix(const View& view) : Matrix(view.rows, view.cols, [&](int i, int j) { return row_of(view, i)[j]; }) {}

Matrix::Matrix(std::span<const float> floats)
    : rows(1), cols(static_cast<int>(floats.size())), values(floats.begin(), floats.end()) {}

Matrix Matrix::row_range(int first, int count) const {
  expect(first >= 0 && first + count <= rows, "matrix: no such rows");
  return {count, cols, [&](int i, int j) { return (*this)(first + i, j); }};
}

Matrix Matrix::col_range(int first, int count) const {
  expect(first >= 0 && first + count <= cols, "matrix: no such columns");
  return {rows, count, [&](int i, int j) { return (*this)(i, first + j); }};
}

Matrix Matrix::rows_at(std::span<const int> indices) const {
  return {static_cast<int>(indices.size()), cols,
          [&](int i, int j) { return indices[i] < 0 ? 0 : (*this)(indices[i], j); }};
}

Matrix Matrix::reshaped(int new_cols) const {
  Matrix result = *this;
  result.rows = rows * cols / new_cols;
  result.cols = new_cols;
  return result;
}

Matrix Matrix::t() const {
  return {cols, rows, [&](int i, int j) { return (*this)(j, i); }};
}

Matrix Matrix::map(const std::function<double(double)>& function) const {
  Matrix result = *this;
  for (double& value : result.values) value = function(value);
  return result;
}

Matrix Matrix::row_sums() const { return matmul(*this, Matrix(cols, 1, 1.0)); }

double Matrix::sum() const { return std::accumulate(values.begin(), values.end(), 0.0); }

double Matrix::norm() const { return std::sqrt((*this * *this).sum()); }

void Matrix::write_to(const View& view) const {
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < cols; ++j) row_of(view, i)[j] = static_cast<float>((*this)(i, j));
  }
}

Matrix operator+(const Matrix& a, const Matrix& b) { return combined(a, b, std::plus()); }
Matrix operator-(const Matrix& a, const Matrix& b) { return combined(a, b, std::minus()); }
Matrix operator*(const Matrix& a, const Matrix& b) { return combined(a, b, std::multiplies()); }
Matrix operator/(const Matrix& a, const Matrix& b) { return combined(a, b, std::divides()); }

Matrix matmul(const Matrix& a, const Matrix& b) {
  expect(a.cols == b.rows, "matmul: shapes");
  Matrix c(a.rows, b.cols);
  for (int i = 0; i < a.rows; ++i) {
    for (int k = 0; k < a.cols; ++k) {
      for (int j = 0; j < b.cols; ++j) c(i, j) += a(i, k) * b(k, j);
    }
  }
  return c;
}

Matrix above(const Matrix& a, const Matrix& b) {
  expect(a.rows == 0 || a.cols == b.cols, "above: shapes");
  Matrix c = b;
  c.rows += a.rows;
  c.values.insert(c.values.begin(), a.values.begin(), a.values.end());
  return c;
}

Matrix beside(const Matrix& a, const Matrix& b) {
  expect(a.cols == 0 || a.rows == b.rows, "beside: shapes");
  return {b.rows, a.cols + b.cols, [&](int i, int j) { return j < a.cols ? a(i, j) : b(i, j - a.cols); }};
}

Matrix random_matrix(Random& random, int rows, int cols, double spread) {
  return {rows, cols, [&](int /*row*/, int /*col*/) { return static_cast<float>(spread * random.normal()); }};
}

::testing::AssertionResult close(const Matrix& actual, const Matrix& expected, double tolerance) {
  if (actual.rows != expected.rows || actual.cols != expected.cols || actual.values.empty()) {
    return ::testing::AssertionFailure() << "the shape is " << actual.rows << " x " << actual.cols << ", and should be "
                                         << expected.rows << " x " << expected.cols;
  }
  for (size_t i = 0; i < actual.values.size(); ++i) {
    if (std::abs(actual.values[i] - expected.values[i]) <= tolerance * (1 + std::abs(expected.values[i]))) continue;
    return ::testing::AssertionFailure() << "row " << i / actual.cols << ", column " << i % actual.cols << " is "
                                         << actual.values[i] << ", and should be " << expected.values[i];
  }
  return ::testing::AssertionSuccess();
}

::testing::AssertionResult is_gradient(const Matrix& gradient, Matrix& x, const std::function<double()>& function,
                                       Differencing differencing) {
  Random random(x.values.size());
  const Matrix direction = random_matrix(random, x.rows, x.cols);
  const Matrix centre = x;
  x = centre + differencing.step * direction;
  const double ahead = function();
  x = centre - differencing.step * direction;
  const double behind = function();
  x = centre;

  const double measured = (ahead - behind) / (2 * differencing.step);
  const double claimed = (gradient * direction).sum();
  // A true gradient of zero still comes with rounding errors.
  constexpr double least_norm = 0.1;
  if (std::abs(measured - claimed) <= differencing.tolerance * std::max(gradient.norm(), least_norm)) {
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure() << "the gradient gives a slope of " << claimed << ", and differences give "
                                       << measured;
}

}  // namespace heed::testing
