#include "autodiff/ops/general.hpp"

#include "autodiff/ops/attention.hpp"
#include "base/error.hpp"

namespace heed {
namespace {

Var block(Context& context, const Var& x, int first_row, int rows, int first_col, int cols) {
  expect(first_row + rows <= x.rows() && first_col + cols <= x.cols(), "block: out of range");
  if (rows == x.rows() && cols == x.cols()) return x;
  return {x.value.part(x.value.block(first_row, rows, first_col, cols)),
          x.gradient ? context.share<Gradient>(x.gradient, first_row, rows, first_col, cols) : nullptr};
}

enum class Along { rows, cols };

Var concat(Context& context, std::span<const Var> parts, Along along) {
  struct Piece {
    std::shared_ptr<Gradient> gradient;
    int first;
    int count;
  };
  const auto range = [along](const View& whole, const Piece& piece) {
    return along == Along::rows ? whole.row_range(piece.first, piece.count) : whole.col_range(piece.first, piece.count);
  };

  List<Piece> pieces = context.list<Piece>();
  int total = 0;
  for (const Var& part : parts) {
    expect(along == Along::rows ? part.cols() == parts[0].cols() : part.rows() == parts[0].rows(), "concat: shapes");
    pieces.push_back({part.gradient, total, along == Along::rows ? part.rows() : part.cols()});
    total += pieces.back().count;
  }
  Tensor y = along == Along::rows ? context.tensor(total, parts[0].cols()) : context.tensor(parts[0].rows(), total);
  for (size_t i = 0; i < parts.size(); ++i)
    context.run("copy and add")->axpby(1, parts[i].value, 0, range(y, pieces[i]));
  return context.result(std::move(y), [pieces = std::move(pieces), range](Context& c, const Tensor& dy) {
    for (const Piece& piece : pieces) piece.gradient->add(c, range(dy, piece));
  });
}

}  // namespace

Var axpby(Context& context, float a, const Var& x, float b, const Var& y) {
  expect(x.cols() == y.cols() && (x.rows() == y.rows() || y.rows() == 1), "axpby: shapes");
  Tensor z = context.tensor_like(x.value);
  context.run("copy and add")->axpby(a, x.value, 0, z);
  context.run("copy and add")->axpby(b, y.value, 1, z);
  return context.result(std::move(z),
                        [a, b, dx = x.gradient, dy = y.gradient, y_rows = y.rows()](Context& c, Tensor dz) {
                          Tensor for_y = dz;
                          if (y_rows != dz.rows) {
                            for_y = c.tensor(1, dz.cols);
                            c.run("sum rows")->sum_rows(dz, {for_y});
                          }
                          const Target to_y = dy->target(c);
                          c.run("copy and add")->axpby(b, for_y, to_y.accumulate ? 1 : 0, to_y.view);
                          if (a != 1) c.run("copy and add")->axpby(a, dz, 0, dz);
                          dx->absorb(c, std::move(dz));
                        });
}

Var scale(Context& context, const Var& x, float factor) {
  Tensor y = context.tensor_like(x.value);
  context.run("copy and add")->axpby(factor, x.value, 0, y);
  return context.result(std::move(y), [factor, dx = x.gradient](Context& c, Tensor dy) {
    c.run("copy and add")->axpby(factor, dy, 0, dy);
    dx->absorb(c, std::move(dy));
  });
}

Var multiply(Context& context, const Var& x, const Var& y) {
  expect(x.rows() == y.rows() && (x.cols() == y.cols() || y.cols() == 1), "multiply: shapes");
  Tensor z = context.tensor_like(x.value);
  context.run("multiply")->multiply(x.value, y.value, {z});
  return context.result(std::move(z), [x, y](Context& c, Tensor dz) {
    const Target dx = x.gradient->target(c);
    c.run("multiply")->multiply(dz, y.value, dx);
    c.run("multiply")->multiply(dz, x.value, {dz});
    if (y.cols() == dz.cols) return y.gradient->absorb(c, std::move(dz));
    Tensor dy = c.tensor(dz.rows, 1);
    c.run("sum columns")->sum_columns(dz, dy);
    y.gradient->absorb(c, std::move(dy));
  });
}

Var apply(Context& context, Activation function, const Var& x) {
  const Tensor y = context.tensor_like(x.value);
  context.run("activation")->apply(function, x.value, y);
  const Tensor& saved = slope_needs_input(function) ? x.value : y;
  return context.result(y, [function, saved, dx = x.gradient](Context& c, Tensor dy) {
    c.run("activation, backward")->apply_backward(function, saved, dy);
    dx->absorb(c, std::move(dy));
  });
}

Var combine(Context& context, Combination function, const Var& x, const Var& y) {
  expect(x.rows() == y.rows() && x.cols() == y.cols(), "combine: shapes");
  Tensor z = context.tensor_like(x.value);
  context.run("combine")->combine(function, x.value, y.value, z);
  return context.result(std::move(z), [function, x, y](Context& c, Tensor dx) {
    Tensor dy = c.copy(dx);
    c.run("combine, backward")->combine_backward(function, x.value, y.value, dx, dy);
    x.gradient->absorb(c, std::move(dx));
    y.gradient->absorb(c, std::move(dy));
  });
}

Var sum_columns(Context& context, const Var& x) {
  Tensor y = context.tensor(x.rows(), 1);
  context.run("sum columns")->sum_columns(x.value, y);
  return context.result(std::move(y), [dx = x.gradient, cols = x.cols()](Context& c, const Tensor& dy) {
    Tensor spread = c.filled(dy.rows, cols, 1);
    c.run("multiply")->multiply(spread, dy, {spread});
    dx->absorb(c, std::move(spread));
  });
}

// With y = x / |x|, the gradient is dx = (dy - y (y . dy)) / |x|. Pairing each row with itself gives the dot products.
Var unit_rows(Context& context, const Var& x) {
  constexpr std::string_view name = "unit rows";
  const PairList itself{context.counting(x.rows() + 1), context.counting(x.rows())};
  const Tensor shares = context.tensor(x.rows(), 1);
  context.run(name)->pair_dot(x.value, x.value, itself.view(), shares);
  const Tensor epsilon = context.filled(x.rows(), 1, 1e-12F);
  context.run(name)->axpby(1, epsilon, 1, shares);
  context.run(name)->apply(Activation::sqrt, shares, shares);
  context.run(name)->apply(Activation::reciprocal, shares, shares);
  const Tensor y = context.tensor_like(x.value);
  context.run(name)->multiply(x.value, shares, {y});
  return context.result(y, [name, y, shares, itself, dx = x.gradient](Context& c, const Tensor& dy) {
    const Tensor along = c.tensor_like(shares);
    c.run(name)->pair_dot(y, dy, itself.view(), along);
    c.run(name)->axpby(-1, along, 0, along);
    c.run(name)->multiply(y, along, {dy, true});
    const Target to_x = dx->target(c);
    c.run(name)->multiply(dy, shares, to_x);
  });
}

// This is pair_dot() with one query, v, which is paired with every row.
Var row_dot(Context& context, const Var& x, const Var& v) {
  List<int> offsets = context.list<int>(2);
  offsets[1] = x.rows();
  return pair_dot(context, v, x, {context.indices(std::move(offsets)), context.counting(x.rows())});
}

Var sums_before(Context& context, const Var& x, const Indices& offsets) {
  // The gradient is the same sum, taken from the other end.
  const auto scan = [offsets](Context& c, const View& from, int step) {
    Tensor to = c.filled(from.rows, from.cols, 0);
    for (int s = 0; s + 1 < offsets.count(); ++s) {
      int row = step > 0 ? offsets[s] : offsets[s + 1] - 1;
      for (int left = offsets[s + 1] - offsets[s]; left > 1; --left, row += step) {
        c.run("copy and add")->axpby(1, to.row_range(row, 1), 0, to.row_range(row + step, 1));
        c.run("copy and add")->axpby(1, from.row_range(row, 1), 1, to.row_range(row + step, 1));
      }
    }
    return to;
  };
  return context.result(scan(context, x.value, 1),
                        [scan, dx = x.gradient](Context& c, const Tensor& dy) { dx->absorb(c, scan(c, dy, -1)); });
}

Var gather(Context& context, const Var& x, const Indices& indices) {
  return context.result(context.rows_at(x.value, indices),
                        [indices, rows = x.rows(), dx = x.gradient](Context& c, const Tensor& dy) {
                          const View table = dx->sum(c);
                          if (table.rows == rows) return c.run("scatter")->scatter_add(dy, indices, table);
                          // The gradient of a partly frozen table has only its last rows.
                          List<int> shifted = c.list<int>(indices.size());
                          for (int i = 0; i < indices.count(); ++i) shifted[i] = indices[i] - (rows - table.rows);
                          const Indices within = c.indices(std::move(shifted));
                          c.run("scatter")->scatter_add(dy, within, table);
                        });
}

Var concat_rows(Context& context, std::span<const Var> parts) { return concat(context, parts, Along::rows); }

Var concat_cols(Context& context, std::span<const Var> parts) { return concat(context, parts, Along::cols); }

Var row_range(Context& context, const Var& x, int first, int count) {
  return block(context, x, first, count, 0, x.cols());
}

Var col_range(Context& context, const Var& x, int first, int count) {
  return block(context, x, 0, x.rows(), first, count);
}

Var reshape(Context& context, const Var& x, int cols) {
  expect(x.value.size() % cols == 0, "reshape: size");
  Var whole = x.value.contiguous() ? x : scale(context, x, 1);
  if (cols == x.cols()) return whole;
  return {whole.value.part(whole.value.reshaped(cols)),
          whole.gradient ? context.share<Gradient>(whole.gradient, cols) : nullptr};
}

}  // namespace heed
