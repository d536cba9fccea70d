// These products work in 8 bits, with a scale for each column of the weights and a range for each row of the input.
#include "backend/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/gemm_int8.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/kernels-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace heed::HWY_NAMESPACE {
namespace {

using IntVec = hn::Vec<Ints>;
/// x86 multiplies unsigned bytes by signed ones, while on ARM both are signed.
using InputByte = std::conditional_t<HWY_ARCH_ARM != 0, int8_t, uint8_t>;

/// One multiply-add takes this many bytes of depth in each 32-bit lane.
constexpr int group = 4;
/// A tile has fewer rows where the multiply-add needs registers for its steps.
constexpr int int8_rows = vector_registers == 32 ? tile_rows : 4;

/// In memory each column's scale comes first, then each column's scaled sum, then [groups, panel_cols, group] bytes.
struct Panel {
  Panel(const Packed& packed, int col)
      : groups(ceil_div(packed.depth, group)),
        scales(data_of(packed.memory) + floats(packed.depth) * (col / panel_cols)),
        sums(scales + panel_cols),
        bytes(reinterpret_cast<int8_t*>(sums + panel_cols)) {}

  static size_t floats(int depth) { return size_t{panel_cols} * (2 + ceil_div(depth, group)); }

  int groups;
  float* scales;
  float* sums;
  int8_t* bytes;
};

/// Rounds `count` floats, times `factor` plus `shift`, to bytes. It writes up to a whole number of vectors.
template <typename Byte>
HWY_INLINE void round_to_bytes(const float* from, int count, float factor, float shift, Byte* to) {
  each_chunk(count, [&](Chunk at) HEED_SIMD {
    const hn::Rebind<Byte, Floats> bytes;
    const Vec scaled = at.only(hn::MulAdd(at.load(from), splat(factor), splat(shift)));
#if HWY_TARGET == HWY_AVX3
    _mm_storeu_si128(reinterpret_cast<__m128i*>(to + at.at), _mm512_cvtepi32_epi8(_mm512_cvtps_epi32(scaled.raw)));
    (void)bytes;
#else
    hn::StoreU(hn::DemoteTo(bytes, hn::NearestInt(scaled)), bytes, to + at.at);
#endif
  });
}

struct Range {
  float low;
  float high;
};

/// The range always includes zero.
HWY_INLINE Range range_of(const float* row, int count) {
  Vec low = zeros();
  Vec high = zeros();
  each_chunk(count, [&](Chunk at) HEED_SIMD {
    low = hn::Min(low, at.load(row));
    high = hn::Max(high, at.load(row));
  });
  return {-max_of(hn::Neg(low)), max_of(high)};
}

/// Returns `sum` plus the dot product, in each lane, of four InputBytes of `a` and four signed bytes of `b`.
template <bool byte_dots>
HWY_INLINE IntVec add_dots(IntVec sum, IntVec a, IntVec b) {
#if HWY_ARCH_ARM
  if constexpr (byte_dots) {
    asm(".arch armv8.2-a+dotprod\n\tsdot %0.4s, %1.16b, %2.16b" : "+w"(sum.raw) : "w"(a.raw), "w"(b.raw));
    return sum;
  }
  // No weight is -128, so two products fit in 16 bits.
  const int8x16_t x = vreinterpretq_s8_s32(a.raw);
  const int8x16_t y = vreinterpretq_s8_s32(b.raw);
  return IntVec(vpadalq_s16(sum.raw, vpaddq_s16(vmull_s8(vget_low_s8(x), vget_low_s8(y)), vmull_high_s8(x, y))));
#elif HWY_TARGET == HWY_AVX3
  if constexpr (byte_dots) {
    asm("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
    return sum;
  }
  return sum + IntVec{_mm512_madd_epi16(_mm512_maddubs_epi16(a.raw, b.raw), _mm512_set1_epi16(1))};
#elif HWY_TARGET == HWY_AVX2
  if constexpr (byte_dots) {
    asm("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sum.raw) : "x"(a.raw), "x"(b.raw));
    return sum;
  }
  return sum + IntVec{_mm256_madd_epi16(_mm256_maddubs_epi16(a.raw, b.raw), _mm256_set1_epi16(1))};
#else
  return sum + IntVec{_mm_madd_epi16(_mm_maddubs_epi16(a.raw, b.raw), _mm_set1_epi16(1))};
#endif
}

/// A tile multiplies rows of the left factor from `row` by `tile_vectors` vectors of a panel from its column `col`.
struct Tile {
  const LeftFactor* a;
  const Panel* panel;
  int row;
  int col;
  const int8_t* ahead;
  /// This is the tile's part of the result, which may be narrower.
  Target c;
  const float* bias;
  bool relu;
};

template <int rows>
HWY_INLINE void write_tile(const Tile& tile, int cols, IntVec (&sums)[rows][tile_vectors]) {
  const float* row_scales = tile.a->scales + tile.row;
  const float* row_offsets = tile.a->offsets + tile.row;
  const View out = tile.c.view;
  const bool accumulate = tile.c.accumulate;
  const float floor = tile.relu ? 0 : -std::numeric_limits<float>::infinity();
  HEED_UNROLL
  for (int v = 0; v < tile_vectors; ++v) {
    const Chunk at{v * lanes, std::min(lanes, cols - v * lanes)};
    if (at.count <= 0) break;
    const Vec scale = at.load(tile.panel->scales + tile.col);
    const Vec column_sum = at.load(tile.panel->sums + tile.col);
    const Vec bias = tile.bias == nullptr ? zeros() : at.load(tile.bias);
    HEED_UNROLL
    for (int r = 0; r < rows; ++r) {
      Vec value = hn::MulAdd(splat(row_offsets[r]), column_sum, bias);
      value = hn::MulAdd(hn::ConvertTo(Floats(), sums[r][v]), splat(row_scales[r]) * scale, value);
      if (accumulate) value += at.load(row_of(out, r));
      at.store(at_least(floor, value), row_of(out, r));
    }
  }
}

template <bool byte_dots, int rows>
void multiply_tile(const Tile& tile) {
  IntVec sums[rows][tile_vectors];
  HEED_UNROLL
  for (int i = 0; i < rows * tile_vectors; ++i) sums[i / tile_vectors][i % tile_vectors] = hn::Zero(Ints());

  const ptrdiff_t a_row = tile.a->byte_stride;
  const uint8_t* a = tile.a->bytes + tile.row * a_row;
  const auto* b = reinterpret_cast<const int32_t*>(tile.panel->bytes) + tile.col;
  const int8_t* ahead = tile.ahead;
  for (int k = tile.panel->groups; k > 0; --k, a += group, b += panel_cols, ahead += ptrdiff_t{group} * lanes) {
    __builtin_prefetch(ahead, 0, 2);
    IntVec from_b[tile_vectors];
    HEED_UNROLL
    for (int v = 0; v < tile_vectors; ++v) from_b[v] = hn::LoadU(Ints(), b + ptrdiff_t{v} * lanes);
    HEED_UNROLL
    for (int r = 0; r < rows; ++r) {
      int32_t four = 0;
      std::memcpy(&four, a + r * a_row, group);
      const IntVec from_a = hn::Set(Ints(), four);
      HEED_UNROLL
      for (int v = 0; v < tile_vectors; ++v) sums[r][v] = add_dots<byte_dots>(sums[r][v], from_a, from_b[v]);
    }
  }

  if (tile.c.view.cols == tile_vectors * lanes) {
    write_tile(tile, tile_vectors * lanes, sums);
  } else {
    write_tile(tile, tile.c.view.cols, sums);
  }
}

template <bool byte_dots, int... index>
constexpr std::array<void (*)(const Tile&), sizeof...(index)> tile_kernels(
    std::integer_sequence<int, index...> /*indices*/) {
  return {multiply_tile<(byte_dots && HWY_TARGET != HWY_SSE4), index + 1>...};
}

}  // namespace

size_t CpuBackend::int8_size(int depth, int cols) { return Panel::floats(depth) * ceil_div(cols, panel_cols); }

void CpuBackend::pack_int8(const Operand& b, const Packed& packed, int first_col) {
  const int depth = packed.depth;
  std::vector<float> gathered(b.transposed ? 0 : depth);
  // Each column of a panel becomes a row of four-byte groups, which are transposed as if they were floats.
  const int row_groups = round_up(depth, 64) / group;
  std::vector<float> groups(size_t{panel_cols} * row_groups);
  for (int first = 0; first < b.cols(); first += panel_cols) {
    const Panel panel(packed, first_col + first);
    const View rows = host_view(groups.data(), std::min(panel_cols, b.cols() - first), panel.groups, row_groups);
    std::fill_n(panel.scales, Panel::floats(depth), 0.0F);
    for (int i = 0; i < rows.rows; ++i) {
      for (size_t k = 0; k < gathered.size(); ++k) gathered[k] = row_of(b.view, static_cast<int>(k))[first + i];
      const float* column = b.transposed ? row_of(b.view, first + i) : gathered.data();
      const Range range = range_of(column, depth);
      const float scale = std::max({range.high, -range.low, 1e-30F}) / 127;
      round_to_bytes(column, depth, 1 / scale, 0, reinterpret_cast<int8_t*>(row_of(rows, i)));
      Vec sum = zeros();
      each_chunk(depth, [&](Chunk at) HEED_SIMD { sum += hn::Round(at.load(column) * splat(1 / scale)); });
      panel.scales[i] = scale;
      panel.sums[i] = scale * sum_of(sum);
    }
    transpose_padded(rows, reinterpret_cast<float*>(panel.bytes), panel_cols);
  }
}

void CpuBackend::unpack_int8(const Packed& table, int col, float* out) {
  const Panel panel(table, col);
  const int within = col % panel_cols;
  for (int k = 0; k < table.depth; ++k) {
    const int8_t byte = panel.bytes[(k / group * panel_cols + within) * group + k % group];
    out[k] = panel.scales[within] * static_cast<float>(byte);
  }
}

LeftFactor CpuBackend::quantise(const View& a) {
  // On x86 without VNNI, pairs of products are first added in 16 bits, which only 7-bit inputs cannot overflow.
  const float levels = dots().bytes || HWY_ARCH_ARM != 0 ? 255 : 127;
  const ptrdiff_t stride = round_up(a.cols, 64);
  const size_t padded_rows = round_up(a.rows, 16);
  float* scales = temporary(2 * padded_rows + a.rows * stride / sizeof(float), Use::quantised);
  float* offsets = scales + padded_rows;
  auto* bytes = reinterpret_cast<uint8_t*>(offsets + padded_rows);
  // There are two loops, so that one row's long chain of reductions overlaps the next's.
  for (int i = 0; i < a.rows; ++i) {
    const Range range = range_of(row_of(a, i), a.cols);
    scales[i] = std::max(range.high - range.low, 1e-30F) / levels;
    offsets[i] = std::is_signed_v<InputByte> ? range.low + 128 * scales[i] : range.low;
  }
  for (int i = 0; i < a.rows; ++i) {
    const float factor = 1 / scales[i];
    round_to_bytes(row_of(a, i), a.cols, factor, -offsets[i] * factor,
                   reinterpret_cast<InputByte*>(bytes + i * stride));
  }
  return {a, bytes, stride, scales, offsets};
}

void CpuBackend::multiply_int8(const LeftFactor& a, const Packed& b, int first_col, const Target& c, const float* bias,
                               bool relu) const {
  constexpr auto row_counts = std::make_integer_sequence<int, int8_rows>();
  static constexpr auto with_dots = tile_kernels<true>(row_counts);
  static constexpr auto without_dots = tile_kernels<false>(row_counts);
  const auto& kernels = dots().bytes ? with_dots : without_dots;

  constexpr int tile_cols = tile_vectors * lanes;
  for (int col = 0; col < c.view.cols; col += tile_cols) {
    const Panel panel(b, first_col + col);
    const int8_t* next_panel = panel.bytes + ptrdiff_t{panel.groups} * panel_cols * group;
    Tile tile{.a = &a, .panel = &panel, .col = col % panel_cols, .relu = relu};
    tile.bias = bias == nullptr ? nullptr : bias + col;
    for (int index = 0; tile.row < c.view.rows; ++index, tile.row += int8_rows) {
      const int rows = std::min(int8_rows, c.view.rows - tile.row);
      tile.c = {c.view.block(tile.row, rows, col, std::min(tile_cols, c.view.cols - col)), c.accumulate};
      tile.ahead = index < tile_vectors ? next_panel + ptrdiff_t{index} * panel.groups * group * lanes : panel.bytes;
      kernels[rows - 1](tile);
    }
  }
}

}  // namespace heed::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
