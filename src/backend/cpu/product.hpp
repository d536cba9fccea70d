#pragma once

#include <algorithm>
#include <array>

#include "tensor/host_view.hpp"

namespace heed {

/// Describes c = a b, or c += a b, on factors that are ready for the innermost kernel. a is [rows, depth], b is [depth,
/// cols], and c is [rows, cols].
struct Product {
  /// a(i, k) is a[i * a_row + k * a_step], so either order in memory will do.
  const float* a;
  ptrdiff_t a_row;
  ptrdiff_t a_step;
  /// Each row of b may be read up to a whole number of vectors.
  const float* b;
  ptrdiff_t b_step;
  int depth;
  View c;
  bool accumulate = false;
  const float* bias = nullptr;
  bool relu = false;
  /// If set, b is packed panels this far apart, and each tile's rows of a pass over all of them in turn.
  ptrdiff_t panel_stride = 0;
  /// This follows b's first panel, and is fetched meanwhile; likewise for each other panel. A thin product has too few
  /// tiles for a Lookahead.
  const float* next_panel = nullptr;
  /// This fetches other matrices that will be needed soon.
  std::array<View, 2> soon;
};

inline Product product(const Operand& a, const View& b, const Target& c) {
  const ptrdiff_t stride = a.view.stride;
  return {data_of(a.view), a.transposed ? 1 : stride, a.transposed ? stride : 1, data_of(b), b.stride, a.cols(), c.view,
          c.accumulate};
}

/// Returns the size of the fewest even blocks of at most `most`, rounded up to `multiple`.
inline int even_block(int size, int most, int multiple) {
  return round_up(ceil_div(size, ceil_div(size, most)), multiple);
}

/// Returns a block of `x`, as it lies in memory.
inline View part_of(const Operand& x, int first_row, int rows, int first_col, int cols) {
  return x.transposed ? x.view.block(first_col, cols, first_row, rows) : x.view.block(first_row, rows, first_col, cols);
}

/// Returns as much of that block as `x` has.
inline View clipped_part(const Operand& x, int first_row, int rows, int first_col, int cols) {
  return part_of(x, first_row, std::min(rows, x.rows() - first_row), first_col, std::min(cols, x.cols() - first_col));
}

}  // namespace heed
