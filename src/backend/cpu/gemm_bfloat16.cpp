// These products round their factors to bfloat16, and keep their sums in float32.
//
// The processor multiplies two terms at once, which share a 32-bit lane. A factor's first half of terms is paired with
// its second half, so rounding moves nothing across lanes, whichever way the factor lies in memory.
#include "backend/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/gemm_bfloat16.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/kernels-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace heed::HWY_NAMESPACE {
namespace {

// A block of the right factor has up to this many pairs of terms and columns, and a strip of the left this many rows.
constexpr int most_pairs = 128;
constexpr int most_cols = 256;
constexpr int most_rows = 48;
constexpr int strip_stride = most_pairs + lanes;

/// Rounds both to the nearest bfloat16, or the even one of two, and puts them into the halves of each lane.
HWY_INLINE Vec paired(Vec low, Vec high) {
#if HWY_TARGET == HWY_AVX3
  alignas(64) static constexpr uint16_t in_turn[] = {0, 16, 1, 17, 2,  18, 3,  19, 4,  20, 5,  21, 6,  22, 7,  23,
                                                     8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31};
  __m512i halves;
  asm("vcvtne2ps2bf16 %1, %2, %0" : "=v"(halves) : "v"(low.raw), "v"(high.raw));
  return {_mm512_castsi512_ps(_mm512_permutexvar_epi16(_mm512_load_si512(in_turn), halves))};
#else
  const auto rounded = [](Vec x) HEED_SIMD {
    const auto bits = hn::BitCast(Words(), x);
    return bits + hn::Set(Words(), 0x7FFFU) + hn::And(hn::ShiftRight<16>(bits), hn::Set(Words(), 1U));
  };
  const auto upper = hn::And(rounded(high), hn::Set(Words(), 0xFFFF0000U));
  return hn::BitCast(Floats(), hn::Or(upper, hn::ShiftRight<16>(rounded(low))));
#endif
}

/// Pairs each element of `low` with that of `high`, which may lack the last row or column. The rows of `to` are padded
/// with zeros up to a whole number of vectors.
void round_to_pairs(const View low, const View high, float* to, ptrdiff_t to_stride) {
  for (int i = 0; i < low.rows; ++i, to += to_stride) {
    const float* lows = row_of(low, i);
    const int high_cols = i < high.rows ? high.cols : 0;
    const float* highs = high_cols > 0 ? row_of(high, i) : nullptr;
    int col = 0;
    for (; col + lanes <= high_cols; col += lanes) store(paired(load(lows + col), load(highs + col)), to + col);
    for (; col < low.cols; col += lanes) {
      const Vec upper = col < high_cols ? Chunk{col, high_cols - col}.load(highs) : zeros();
      store(paired(Chunk{col, std::min(lanes, low.cols - col)}.load(lows), upper), to + col);
    }
  }
}

/// Rounds [terms, count] floats to [ceil(terms / 2), count] pairs.
void pair_rows(const View& from, float* to, ptrdiff_t to_stride) {
  const int half = ceil_div(from.rows, 2);
  round_to_pairs(from.row_range(0, half), from.row_range(half, from.rows - half), to, to_stride);
}

/// Rounds [count, terms] floats to [count, ceil(terms / 2)] pairs.
void pair_cols(const View& from, float* to, ptrdiff_t to_stride) {
  const int half = ceil_div(from.cols, 2);
  round_to_pairs(from.col_range(0, half), from.col_range(half, from.cols - half), to, to_stride);
}

/// Rounds `b` into panels of pairs. If it is transposed, it is turned after rounding, when it has half the size.
void pair_right(const Operand& b, float* panels, float* scratch) {
  const int pairs = ceil_div(b.rows(), 2);
  for (int col = 0; col < b.cols(); col += panel_cols, panels += ptrdiff_t{panel_cols} * pairs) {
    const View panel = clipped_part(b, 0, b.rows(), col, panel_cols);
    if (b.transposed) {
      pair_cols(panel, scratch, strip_stride);
      transpose_padded(host_view(scratch, panel.rows, pairs, strip_stride), panels, panel_cols);
    } else {
      pair_rows(panel, panels, panel_cols);
    }
  }
}

}  // namespace

void run_in_bfloat16(const Operand& a, const Operand& b, const Target& c, const float* bias, bool relu,
                     const View& soon) {
  alignas(64) float panels[most_pairs * most_cols];
  alignas(64) float strip[std::max(most_rows, panel_cols) * strip_stride];
  const int depth = a.cols();
  const int depth_step = even_block(depth, 2 * most_pairs, 2 * lanes);
  const int col_step = even_block(c.view.cols, most_cols, panel_cols);
  for (int first = 0; first < depth; first += depth_step) {
    const int terms = std::min(depth_step, depth - first);
    const bool is_last = first + terms == depth;
    Product part{.a = strip,
                 .a_row = a.transposed ? 1 : strip_stride,
                 .a_step = a.transposed ? most_rows : 1,
                 .b = panels,
                 .b_step = panel_cols,
                 .depth = ceil_div(terms, 2)};
    part.accumulate = c.accumulate || first > 0;
    part.relu = relu && is_last;
    part.panel_stride = ptrdiff_t{panel_cols} * part.depth;
    for (int col = 0; col < c.view.cols; col += col_step) {
      const int cols = std::min(col_step, c.view.cols - col);
      pair_right({part_of(b, first, terms, col, cols), b.transposed}, panels, strip);
      part.bias = is_last && bias != nullptr ? bias + col : nullptr;
      const bool ends_row = col + cols == c.view.cols;
      const View next_block = !ends_row  ? clipped_part(b, first, terms, col + cols, col_step)
                              : !is_last ? clipped_part(b, first + terms, depth_step, 0, col_step)
                                         : soon;
      const int strips = ceil_div(c.view.rows, most_rows);
      for (int index = 0; index < strips; ++index) {
        const int row = index * most_rows;
        const int rows = std::min(most_rows, c.view.rows - row);
        (a.transposed ? pair_rows : pair_cols)(part_of(a, row, rows, first, terms), strip,
                                               a.transposed ? most_rows : strip_stride);
        part.c = c.view.block(row, rows, col, cols);
        // Each strip fetches its share of the next block, and the next strip.
        const int fetched = next_block.rows * index / strips;
        part.soon = {next_block.row_range(fetched, next_block.rows * (index + 1) / strips - fetched)};
        if (index + 1 < strips) part.soon[1] = clipped_part(a, row + rows, most_rows, first, terms);
        run_pairs(part);
      }
    }
  }
}

}  // namespace heed::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
