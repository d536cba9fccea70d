// This file has the innermost matrix product, and the copies that ready its factors.
#include "backend/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/tiles.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/kernels-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace heed::HWY_NAMESPACE {
namespace {

/// A tile spends this many steps on fetching its place in the result, and two on each line of other matrices.
constexpr int result_steps = 4 * tile_rows;
constexpr int least_paced_depth = 2 * result_steps;

/// Says where one tile lies within a product.
struct Tile {
  const float* a;
  const float* b;
  float* c;
  const float* bias;
  /// A tile fetches a vector of the next panel at each step, or else some lines of other matrices.
  const float* ahead;
  Lines soon;
  /// The last vector has this many columns.
  int last;
};

template <int rows, int vectors>
HWY_INLINE void write_tile(const Product& p, const Tile& tile, int last, Vec (&sums)[rows][vectors]) {
  const ptrdiff_t stride = p.c.stride;
  const auto each_sum = [&](const auto& body) HEED_SIMD {
    HEED_UNROLL
    for (int r = 0; r < rows; ++r) {
      HEED_UNROLL
      for (int v = 0; v < vectors; ++v) {
        body(sums[r][v], Chunk{v * lanes, v == vectors - 1 ? last : lanes}, tile.c + r * stride);
      }
    }
  };
  if (p.accumulate) each_sum([](Vec& sum, Chunk at, float* row) HEED_SIMD { sum += at.load(row); });
  if (p.relu) each_sum([](Vec& sum, Chunk /*at*/, float* /*row*/) HEED_SIMD { sum = at_least(0, sum); });
  each_sum([](Vec& sum, Chunk at, float* row) HEED_SIMD { at.store(sum, row); });
}

/// Returns sum + a b. With `pairs`, each lane of a and b holds two bfloat16 numbers, and both products are added.
template <bool pairs>
HWY_INLINE Vec multiply_add(Vec a, Vec b, Vec sum) {
  if constexpr (!pairs) return hn::MulAdd(a, b, sum);
#if HWY_ARCH_ARM
  asm(".arch armv8.2-a+bf16\n\tbfdot %0.4s, %1.8h, %2.8h" : "+w"(sum.raw) : "w"(a.raw), "w"(b.raw));
  return sum;
#elif HWY_TARGET == HWY_AVX3
  asm("vdpbf16ps %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
  return sum;
#else
  const auto low = [](Vec v) HEED_SIMD { return hn::BitCast(Floats(), hn::ShiftLeft<16>(hn::BitCast(Words(), v))); };
  const Vec high = hn::BitCast(Floats(), hn::Set(Words(), 0xFFFF0000U));
  return hn::MulAdd(low(a), low(b), hn::MulAdd(hn::And(a, high), hn::And(b, high), sum));
#endif
}

template <bool pairs, int rows, int vectors>
void multiply_tile(const Product& p, const Tile& tile) {
  Vec sums[rows][vectors];
  HEED_UNROLL
  for (int v = 0; v < vectors; ++v) {
    const Chunk at{v * lanes, v == vectors - 1 ? tile.last : lanes};
    const Vec start = tile.bias == nullptr ? zeros() : at.load(tile.bias);
    HEED_UNROLL
    for (int r = 0; r < rows; ++r) sums[r][v] = start;
  }

  const float* a = tile.a;
  const float* b = tile.b;
  const float* ahead = tile.ahead;
  const ptrdiff_t a_row = p.a_row;
  const ptrdiff_t a_step = p.a_step;
  const ptrdiff_t b_step = p.b_step;
  const auto step = [&]() HEED_SIMD {
    Vec from_b[vectors];
    HEED_UNROLL
    for (int v = 0; v < vectors; ++v) from_b[v] = load(b + ptrdiff_t{v} * lanes);
    HEED_UNROLL
    for (int r = 0; r < rows; ++r) {
      const Vec from_a = splat(a[r * a_row]);
      HEED_UNROLL
      for (int v = 0; v < vectors; ++v) sums[r][v] = multiply_add<pairs>(from_a, from_b[v], sums[r][v]);
    }
    a += a_step;
    b += b_step;
  };
  const auto fetch_result = [&](int row) HEED_SIMD {
    HEED_UNROLL
    for (int v = 0; v < vectors; ++v) __builtin_prefetch(tile.c + row * p.c.stride + ptrdiff_t{v} * lanes, 1);
  };

  int left = p.depth;
  if (rows == tile_rows && ahead == nullptr && left >= least_paced_depth) {
    // A core waits for only a dozen lines at once, so the fetches are paced by the steps.
    for (int r = 0; r < rows; ++r, left -= 4) {
      fetch_result(r);
      HEED_UNROLL
      for (int i = 0; i < 4; ++i) step();
    }
    Lines soon = tile.soon;
    for (soon.count = std::min(soon.count, left / 2); soon.count > 0;
         --soon.count, soon.first += soon.step, left -= 2) {
      fetch_line(soon.first);
      step();
      step();
    }
  } else {
    HEED_UNROLL
    for (int r = 0; r < rows; ++r) fetch_result(r);
  }
  if (!pairs && ahead != nullptr) {
    for (; left > 0; --left, ahead += lanes) {
      fetch_line(ahead);
      step();
    }
  } else if constexpr (rows == tile_rows && vectors == tile_vectors) {
    // Less counting pays on a core that another thread shares. Edge tiles are too rare to be worth the code.
#pragma GCC unroll 4
    for (int k = left; k > 0; --k) step();
  } else {
    for (int k = left; k > 0; --k) step();
  }

  if (tile.last == lanes) {
    write_tile(p, tile, lanes, sums);
  } else {
    write_tile(p, tile, tile.last, sums);
  }
}

using TileKernel = void (*)(const Product&, const Tile&);

template <bool pairs, int... index>
constexpr std::array<TileKernel, sizeof...(index)> tile_kernels(std::integer_sequence<int, index...> /*indices*/) {
  return {multiply_tile<pairs, index % tile_rows + 1, index / tile_rows + 1>...};
}

template <bool pairs>
void run_tiles(const Product& product) {
  static constexpr auto kernels = tile_kernels<pairs>(std::make_integer_sequence<int, tile_rows * tile_vectors>());
  const View& c = product.c;
  Lookahead lookahead;
  if ((product.soon[0] || product.soon[1]) && product.depth >= least_paced_depth) {
    const int whole_tiles = (c.rows / tile_rows - 1) * ceil_div(c.cols, panel_cols);
    lookahead = {product.soon, whole_tiles, (product.depth - result_steps) / 2};
  }
  const int cols_at_once = product.panel_stride > 0 ? c.cols : panel_cols;
  for (int first = 0; first < c.cols; first += cols_at_once) {
    const int end = std::min(first + cols_at_once, c.cols);
    for (int row = 0, index = 0; row < c.rows; ++index) {
      // The last two tiles share what is left, since a tile of one row cannot keep the multipliers busy.
      const int left = c.rows - row;
      const int rows = left >= 2 * tile_rows ? tile_rows : (left > tile_rows ? (left + 1) / 2 : left);
      Tile tile{.a = product.a + row * product.a_row, .b = product.b + first};
      // Each of the first tiles fetches a vector a step, which together is one panel.
      const bool fetches = product.next_panel != nullptr && index < tile_vectors;
      for (int col = first; col < end; col += panel_cols, tile.b += product.panel_stride) {
        const int cols = std::min(panel_cols, end - col);
        const int vectors = ceil_div(cols, lanes);
        tile.c = row_of(c, row) + col;
        if (fetches) tile.ahead = product.next_panel + (tile.b - product.b) + ptrdiff_t{index} * product.depth * lanes;
        tile.bias = product.bias == nullptr ? nullptr : product.bias + col;
        tile.last = cols - (vectors - 1) * lanes;
        if (rows == tile_rows) tile.soon = lookahead.next();
        kernels[(vectors - 1) * tile_rows + rows - 1](product, tile);
      }
      row += rows;
    }
  }
}

}  // namespace

void run(const Product& product) { run_tiles<false>(product); }

void run_pairs(const Product& product) { run_tiles<true>(product); }

void transpose_padded(const View& from, float* to, ptrdiff_t to_stride) {
  const ptrdiff_t stride = from.stride;
  for (int first = 0; first < from.rows; first += lanes) {
    const int rows = std::min(lanes, from.rows - first);
    const float* source = row_of(from, first);
    each_chunk(from.cols, [&](Chunk at) HEED_SIMD {
      Vec square[lanes];
      HEED_UNROLL
      for (int i = 0; i < lanes; ++i) square[i] = i < rows ? at.load(source + i * stride) : zeros();
      transpose_square(square);
      HEED_UNROLL
      for (int i = 0; i < lanes; ++i) {
        if (i < at.count) store(square[i], to + (at.at + i) * to_stride + first);
      }
    });
  }
}

void copy_padded(const View& from, float* to, ptrdiff_t to_stride) {
  for (int i = 0; i < from.rows; ++i, to += to_stride) {
    const float* source = row_of(from, i);
    each_chunk(from.cols, [&](Chunk at) HEED_SIMD { store(at.load(source), to + at.at); });
  }
}

}  // namespace heed::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
