// This file packs the factors of matrix products, blocks them for the caches, and shares them among threads.
#include "backend/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/gemm.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/kernels-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace heed::HWY_NAMESPACE {
namespace {

/// A panel of this depth stays in the nearest caches while every row of the left factor passes over it.
constexpr int block_depth = 256;
/// This many rows of the left factor stay in cache from one panel to the next.
constexpr int block_rows = 1536;
/// This many columns are packed at once. A narrow panel does too little with the left factor to pay for fetching it, so
/// several share each fetch.
constexpr int wide_block_cols = 256;
constexpr int block_cols = panel_cols < 64 ? wide_block_cols : panel_cols;
/// This many rows of a transposed left factor are turned at once, which makes whole tiles and whole cache lines.
constexpr int strip_rows = 48;
/// Up to this many rows of a left factor stay in the nearest cache while the weights stream past.
constexpr int few_rows = 48;

void pack_panel(const Operand& b, int first_row, int depth, int first_col, float* panel) {
  const View source = clipped_part(b, first_row, depth, first_col, panel_cols);
  (b.transposed ? transpose_padded : copy_padded)(source, panel, panel_cols);
}

float* panel_of(const Packed& packed, int col) {
  return data_of(packed.memory) + ptrdiff_t{col / panel_cols} * panel_cols * packed.depth;
}

/// Adds the terms [first, first + depth) of each sum. `panel` holds just those rows of the right factor.
Product panel_product(const Operand& a, int first, int depth, float* panel, const Target& c, const float* bias,
                      bool relu) {
  const Operand terms{part_of(a, 0, a.rows(), first, depth), a.transposed};
  Product step = product(terms, host_view(panel, depth, panel_cols), {c.view, c.accumulate || first > 0});
  if (first + depth == a.cols()) {
    step.bias = bias;
    step.relu = relu;
  }
  return step;
}

/// This serves a transposed left factor, whose tiles would each touch a cache line a term, again for every panel.
void run_in_strips(const Product& whole, const View& stored) {
  constexpr int stride = block_depth + 16;
  alignas(64) float strip[strip_rows * stride];
  for (int row = 0; row < whole.c.rows; row += strip_rows) {
    const int rows = std::min(strip_rows, whole.c.rows - row);
    transpose_padded(stored.col_range(row, rows), strip, stride);
    Product part = whole;
    part.a = strip;
    part.a_row = stride;
    part.a_step = 1;
    part.c = whole.c.row_range(row, rows);
    const int left = whole.c.rows - row - rows;
    if (left > 0) part.soon[0] = stored.col_range(row + rows, std::min(strip_rows, left));
    run(part);
  }
}

const float* from_column(const float* bias, int col) { return bias == nullptr ? nullptr : bias + col; }

/// Calls job(first_col, cols) on whole panels, on as many threads as the product is worth.
template <typename Job>
void split_columns(int threads, const View& c, int depth, const Job& job) {
  const int panels = ceil_div(c.cols, panel_cols);
  // A thin product takes as long as its weights take to arrive, however few its rows.
  const double flops = 2.0 * std::max(c.rows, tile_rows) * c.cols * depth;
  in_parts(part_count(threads, panels, flops), panels, [&](int /*part*/, int begin, int end) {
    job(begin * panel_cols, std::min(end * panel_cols, c.cols) - begin * panel_cols);
  });
}

}  // namespace

void CpuBackend::gemm(const Operand& a, const Operand& b, const Target& c, const Epilogue& epilogue) {
  const int depth = a.cols();
  const int depth_step = even_block(depth, block_depth, 1);
  const int row_step = even_block(a.rows(), block_rows, tile_rows);
  split_columns(threads(), c.view, depth, [&](int first_col, int cols) {
    if (rounds_) {
      return run_in_bfloat16(a, {part_of(b, 0, depth, first_col, cols), b.transposed},
                             {c.view.col_range(first_col, cols), c.accumulate},
                             from_column(data_of(epilogue.bias), first_col), epilogue.relu, epilogue.soon);
    }
    alignas(64) float panels[block_depth * wide_block_cols];
    // The left factor is turned anew for each block.
    const int col_step = even_block(cols, a.transposed ? wide_block_cols : block_cols, panel_cols);
    const int end = first_col + cols;
    for (int row = 0; row < a.rows(); row += row_step) {
      const int rows = std::min(row_step, a.rows() - row);
      const Operand a_rows{part_of(a, row, rows, 0, depth), a.transposed};
      for (int first = 0; first < depth; first += depth_step) {
        const int terms = std::min(depth_step, depth - first);
        for (int col = first_col; col < end; col += col_step) {
          const Target out{c.view.block(row, rows, col, std::min(col_step, end - col)), c.accumulate};
          for (int at = 0; at < out.view.cols; at += panel_cols) {
            pack_panel(b, first, terms, col + at, panels + ptrdiff_t{at} * terms);
          }
          Product step =
              panel_product(a_rows, first, terms, panels, out, from_column(data_of(epilogue.bias), col), epilogue.relu);
          step.panel_stride = ptrdiff_t{panel_cols} * terms;
          if (col + col_step < end) {
            step.soon[0] = clipped_part(b, first, terms, col + col_step, col_step);
          } else if (first + terms < depth) {
            step.soon[0] = clipped_part(b, first + terms, terms, first_col, col_step);
          } else {
            step.soon[0] = epilogue.soon;
          }
          if (a.transposed && out.view.cols > panel_cols) {
            run_in_strips(step, part_of(a_rows, 0, rows, first, terms));
          } else {
            run(step);
          }
        }
      }
    }
  });
}

size_t CpuBackend::packed_size(int depth, int cols, Precision precision) {
  return precision == Precision::int8 ? int8_size(depth, cols) : size_t{1} * depth * round_up(cols, panel_cols);
}

void CpuBackend::pack(const Operand& b, const Packed& packed, int first_col) {
  if (packed.precision == Precision::int8) return pack_int8(b, packed, first_col);
  for (int col = 0; col < b.cols(); col += panel_cols) {
    pack_panel(b, 0, packed.depth, col, panel_of(packed, first_col + col));
  }
}

LeftFactor CpuBackend::left_factor(const View& a, const Packed& b) {
  return b.precision == Precision::int8 ? quantise(a) : LeftFactor{a};
}

void CpuBackend::multiply_columns(const LeftFactor& a, const Packed& b, int first_col, const Target& c,
                                  const float* bias, bool relu) const {
  if (b.precision == Precision::int8) return multiply_int8(a, b, first_col, c, bias, relu);
  const int depth_step = even_block(b.depth, block_depth, 1);
  // With few rows, the weights are best read in the order they lie in.
  const int col_step = c.view.rows > few_rows ? block_cols : panel_cols;
  const ptrdiff_t panel_stride = ptrdiff_t{panel_cols} * b.depth;
  for (int col = 0; col < c.view.cols; col += col_step) {
    const Target out{c.view.col_range(col, std::min(col_step, c.view.cols - col)), c.accumulate};
    for (int first = 0; first < b.depth; first += depth_step) {
      const int terms = std::min(depth_step, b.depth - first);
      float* panel = panel_of(b, first_col + col) + ptrdiff_t{first} * panel_cols;
      Product step = panel_product({a.values}, first, terms, panel, out, from_column(bias, col), relu);
      step.panel_stride = panel_stride;
      step.next_panel = panel + (col_step > panel_cols ? panel_stride : ptrdiff_t{terms} * panel_cols);
      run(step);
    }
  }
}

void CpuBackend::gemm_packed(const View& a, const Packed& b, const Target& c, const Epilogue& epilogue) {
  const LeftFactor left = left_factor(a, b);
  split_columns(threads(), c.view, b.depth, [&](int first_col, int cols) {
    multiply_columns(left, b, first_col, {c.view.col_range(first_col, cols), c.accumulate},
                     from_column(data_of(epilogue.bias), first_col), epilogue.relu);
  });
}

void CpuBackend::gather_packed(const Packed& table, const IndexView& indices, const View& out) {
  for (int i = 0; i < out.rows; ++i) {
    float* row = row_of(out, i);
    const int col = indices[i];
    if (col < 0) {
      std::fill_n(row, out.cols, 0.0F);
    } else if (table.precision == Precision::int8) {
      unpack_int8(table, col, row);
    } else {
      const float* column = panel_of(table, col) + col % panel_cols;
      for (ptrdiff_t k = 0; k < table.depth; ++k) row[k] = column[k * panel_cols];
    }
  }
}

}  // namespace heed::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
