#pragma once

#include <initializer_list>
#include <span>

#include "autodiff/context.hpp"

// Small operations on matrices, each with its gradient. New layers and scores are written from these. Throughout, x is
// [M, N], and so is the result unless a comment says otherwise.
namespace heed {

/// Returns [rows, cols], with `value` everywhere.
inline Var constant(Context& context, int rows, int cols, float value) {
  return context.variable(context.filled(rows, cols, value));
}

/// Returns [rows, 1], with value_of(i) in row i.
template <typename ValueOf>
Var column_of(Context& context, int rows, const ValueOf& value_of) {
  List<float> values = context.list<float>(rows);
  for (int i = 0; i < rows; ++i) values[i] = static_cast<float>(value_of(i));
  return context.variable(context.upload(values, 1));
}

/// Returns a * x + b * y. y is [M, N], or else [1, N], which then serves every row.
Var axpby(Context& context, float a, const Var& x, float b, const Var& y);
inline Var add(Context& context, const Var& x, const Var& y) { return axpby(context, 1, x, 1, y); }
inline Var subtract(Context& context, const Var& x, const Var& y) { return axpby(context, 1, x, -1, y); }
/// Returns factor * x.
Var scale(Context& context, const Var& x, float factor);
/// Returns x * y, element by element. y is [M, N], or else [M, 1], which then serves every column.
Var multiply(Context& context, const Var& x, const Var& y);
/// Returns f(x), element by element.
Var apply(Context& context, Activation function, const Var& x);
/// Returns x / y, with the shapes of multiply().
inline Var divide(Context& context, const Var& x, const Var& y) {
  return multiply(context, x, apply(context, Activation::reciprocal, y));
}
/// Returns f(x, y), element by element. y is [M, N].
Var combine(Context& context, Combination function, const Var& x, const Var& y);
/// Returns [M, 1], with the sum of each row.
Var sum_columns(Context& context, const Var& x);
/// Returns each row of x over its length, which is first raised to sqrt(length^2 + 1e-12).
Var unit_rows(Context& context, const Var& x);
/// Returns [M, 1], with the dot product of each row and v [1, N].
Var row_dot(Context& context, const Var& x, const Var& v);

/// Returns the sum of the rows that come before each row in its run. Run s has the rows [offsets[s], offsets[s + 1]).
Var sums_before(Context& context, const Var& x, const Indices& offsets);

/// Returns [indices, N], whose row i is x[indices[i]], or zeros for a negative index.
Var gather(Context& context, const Var& x, const Indices& indices);
/// Puts matrices of equal width below each other.
Var concat_rows(Context& context, std::span<const Var> parts);
/// Puts matrices of equal height side by side.
Var concat_cols(Context& context, std::span<const Var> parts);
inline Var concat_cols(Context& context, std::initializer_list<Var> parts) {
  return concat_cols(context, std::span(parts.begin(), parts.size()));
}

/// Returns [count, N], without copying.
Var row_range(Context& context, const Var& x, int first, int count);
/// Returns [M, count], without copying.
Var col_range(Context& context, const Var& x, int first, int count);
/// Returns the same elements as [M N / cols, cols]. It copies them only if x is a range of columns.
Var reshape(Context& context, const Var& x, int cols);

}  // namespace heed
