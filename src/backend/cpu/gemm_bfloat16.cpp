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

/// Returns bits whose upper half is the nearest bfloat16, or the even one of two.
HWY_INLINE hn::Vec<Words> rounded(Vec x) {
  const auto bits = hn::BitCast(Words(), x);
  return bits + hn::Set(Words(), 0x7FFFU) + hn::And(hn::ShiftRight<16>(bits), hn::Set(Words(), 1U));
}

/// Pairs each element of `low` with that of `high`, which may lack the last row or column. The rows of `to` are padded
/// with zeros up to a whole number of vectors.
void round_to_pairs(const View& low, const View& high, float* to, ptrdiff_t to_stride) {
  for (int i = 0; i < low.rows; ++i, to += to_stride) {
    const float* lows = row_of(low, i);
    const int high_cols = i < high.rows ? high.cols : 0;
    const float* highs = high_cols > 0 ? row_of(high, i) : nullptr;
    each_chunk(low.cols, [&](Chunk at) HEED_SIMD {
      const Chunk high_at{at.at, std::min(at.count, high_cols - at.at)};
      const auto upper =
          hn::And(rounded(high_at.count > 0 ? high_at.load(highs) : zeros()), hn::Set(Words(), 0xFFFF0000U));
      store(hn::BitCast(Floats(), hn::Or(upper, hn::ShiftRight<16>(rounded(at.load(lows))))), to + at.at);
    });
  }
}

/// Rounds [terms, count] floats to [ceil(terms / 2), count] pairs.
void pair_rows(const float* from, int terms, int count, ptrdiff_t stride, float* to, ptrdiff_t to_stride) {
  const View all = host_view(from, terms, count, static_cast<int>(stride));
  const int half = ceil_div(terms, 2);
  round_to_pairs(all.row_range(0, half), all.row_range(half, terms - half), to, to_stride);
}

/// Rounds those rows and terms of the left factor of `whole` into `strip`, and makes them the left factor of `part`.
void pair_left(const Product& whole, int row, int first, int terms, float* strip, Product& part) {
  const float* from = whole.a + row * whole.a_row + first * whole.a_step;
  part.a = strip;
  if (whole.a_step == 1) {
    part.a_row = most_pairs + lanes;
    part.a_step = 1;
    const View all = host_view(from, part.c.rows, terms, static_cast<int>(whole.a_row));
    round_to_pairs(all.col_range(0, part.depth), all.col_range(part.depth, terms - part.depth), strip, part.a_row);
  } else {
    part.a_row = 1;
    part.a_step = most_rows;
    pair_rows(from, terms, part.c.rows, whole.a_step, strip, part.a_step);
  }
}

}  // namespace

void run_in_bfloat16(const Product& product) {
  alignas(64) float panels[most_pairs * most_cols];
  alignas(64) float strip[most_rows * (most_pairs + lanes)];
  const View& c = product.c;
  const ptrdiff_t panel_step = product.panel_stride > 0 ? product.panel_stride : panel_cols;
  for (int first = 0; first < product.depth; first += 2 * most_pairs) {
    const int terms = std::min(2 * most_pairs, product.depth - first);
    const bool is_last = first + terms == product.depth;
    Product part{.b = panels, .b_step = panel_cols, .depth = ceil_div(terms, 2)};
    part.accumulate = product.accumulate || first > 0;
    part.relu = product.relu && is_last;
    part.panel_stride = ptrdiff_t{panel_cols} * part.depth;
    for (int col = 0; col < c.cols; col += most_cols) {
      const int cols = std::min(most_cols, c.cols - col);
      for (int at = 0; at < cols; at += panel_cols) {
        pair_rows(product.b + (col + at) / panel_cols * panel_step + first * product.b_step, terms,
                  std::min(panel_cols, cols - at), product.b_step, panels + ptrdiff_t{at} * part.depth, panel_cols);
      }
      part.bias = is_last && product.bias != nullptr ? product.bias + col : nullptr;
      for (int row = 0; row < c.rows; row += most_rows) {
        part.c = c.block(row, std::min(most_rows, c.rows - row), col, cols);
        pair_left(product, row, first, terms, strip, part);
        run_pairs(part);
      }
    }
  }
}

}  // namespace heed::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
