#pragma once

#include <initializer_list>
#include <span>

#include "autodiff/context.hpp"

// Small operations on matrices, each with its gradient. New layers and scores are written from these.
namespace heed {

/// a * x + b * y. `y` may be one row, which then serves every row.
Var axpby(Context& context, float a, const Var& x, float b, const Var& y);
inline Var add(Context& context, const Var& x, const Var& y) { return axpby(context, 1, x, 1, y); }
inline Var subtract(Context& context, const Var& x, const Var& y) { return axpby(context, 1, x, -1, y); }
Var scale(Context& context, const Var& x, float factor);
/// Element-wise. `y` may be one column, which then serves every column.
Var multiply(Context& context, const Var& x, const Var& y);
Var apply(Context& context, Activation function, const Var& x);
/// [rows, 1]
Var sum_columns(Context& context, const Var& x);
/// [rows, 1]: each row's dot product with the one row `v`.
Var row_dot(Context& context, const Var& x, const Var& v);

/// Row i is x[indices[i]], or zeros for a negative index.
Var gather(Context& context, const Var& x, const Indices& indices);
Var concat_rows(Context& context, std::span<const Var> parts);
Var concat_cols(Context& context, std::span<const Var> parts);
inline Var concat_cols(Context& context, std::initializer_list<Var> parts) {
  return concat_cols(context, std::span(parts.begin(), parts.size()));
}

// These three copy nothing, unless a range of columns is reshaped.
Var row_range(Context& context, const Var& x, int first, int count);
Var col_range(Context& context, const Var& x, int first, int count);
Var reshape(Context& context, const Var& x, int cols);

}  // namespace heed
