// These helpers for vectors are parsed once for each Highway target.
#if defined(HEED_SIMD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef HEED_SIMD_INL
#undef HEED_SIMD_INL
#else
#define HEED_SIMD_INL
#endif

#include "backend/cpu/targets.hpp"

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace heed::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::ScalableTag<float>;
using Ints = hn::RebindToSigned<Floats>;
using Words = hn::RebindToUnsigned<Floats>;
using Vec = hn::Vec<Floats>;
inline constexpr int lanes = hn::MaxLanes(Floats());
inline constexpr int vector_registers = HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_SSE4 ? 16 : 32;
/// This is below every real score, yet finite, so that differences of it are not NaN.
inline constexpr float lowest = -1e30F;

HWY_INLINE Vec splat(float value) { return hn::Set(Floats(), value); }
HWY_INLINE Vec zeros() { return hn::Zero(Floats()); }
HWY_INLINE Vec load(const float* from) { return hn::LoadU(Floats(), from); }
HWY_INLINE void store(Vec v, float* to) { hn::StoreU(v, Floats(), to); }
/// Asks for a line to be brought into the second-level cache. The address need not be valid.
HWY_INLINE void fetch_line(const float* at) { __builtin_prefetch(at, 0, 2); }
HWY_INLINE float sum_of(Vec v) { return hn::GetLane(hn::SumOfLanes(Floats(), v)); }
HWY_INLINE float max_of(Vec v) { return hn::GetLane(hn::MaxOfLanes(Floats(), v)); }

// These two keep a NaN in `v`, so that a run that diverges is noticed. On ARM, Highway's Max and Min would drop it.
#if HWY_ARCH_ARM
HWY_INLINE Vec at_least(float bound, Vec v) { return Vec(vmaxq_f32(splat(bound).raw, v.raw)); }
HWY_INLINE Vec at_most(float bound, Vec v) { return Vec(vminq_f32(splat(bound).raw, v.raw)); }
#else
HWY_INLINE Vec at_least(float bound, Vec v) { return hn::Max(splat(bound), v); }
HWY_INLINE Vec at_most(float bound, Vec v) { return hn::Min(splat(bound), v); }
#endif

/// A chunk is up to one vector's worth of a row: `count` floats from column `at`.
struct Chunk {
  int at;
  int count;

  /// Missing lanes are zero.
  HWY_INLINE Vec load(const float* row) const {
    if (count == lanes) return hn::LoadU(Floats(), row + at);
#if HWY_TARGET == HWY_AVX3
    // In Highway 0.16, MaskedLoad needs an aligned address, and there is no BlendedStore.
    return {_mm512_maskz_loadu_ps(hn::FirstN(Floats(), count).raw, row + at)};
#elif HWY_TARGET == HWY_AVX2
    return {_mm256_maskload_ps(row + at, hn::VecFromMask(Ints(), hn::FirstN(Ints(), count)).raw)};
#else
    float part[lanes] = {};
    std::memcpy(part, row + at, sizeof(float) * count);
    return hn::LoadU(Floats(), part);
#endif
  }
  HWY_INLINE void store(Vec v, float* row) const {
    if (count == lanes) return hn::StoreU(v, Floats(), row + at);
#if HWY_TARGET == HWY_AVX3
    _mm512_mask_storeu_ps(row + at, hn::FirstN(Floats(), count).raw, v.raw);
#else
    float part[lanes];
    hn::StoreU(v, Floats(), part);
    std::memcpy(row + at, part, sizeof(float) * count);
#endif
  }
  HWY_INLINE void add_to(Vec v, float* row) const { store(v + load(row), row); }
  HWY_INLINE void put(Vec v, float* row, bool accumulate) const { accumulate ? add_to(v, row) : store(v, row); }
  /// Returns `v`, with `other` in the missing lanes.
  HWY_INLINE Vec only(Vec v, float other = 0) const {
    return count == lanes ? v : hn::IfThenElse(hn::FirstN(Floats(), count), v, splat(other));
  }
};

/// The body is inlined twice, so the loop over whole vectors pays nothing for the tail.
template <typename Body>
HWY_INLINE void each_chunk(int count, const Body& body) {
  int at = 0;
  for (; at + lanes <= count; at += lanes) body(Chunk{at, lanes});
  if (at < count) body(Chunk{at, count - at});
}

/// Returns e^x for x <= 88, to a relative 4e-7. The result is exactly 0 from -88 down, and NaN stays NaN.
HWY_INLINE Vec exp_bounded(Vec x) {
  x = at_least(-88, x);
  // Adding 1.5 * 2^23 rounds x / ln 2 to an integer n in the low bits, where 127 more makes it 2^n's exponent field.
  const Vec shift = splat(12582912.0F + 127);
  const Vec shifted = hn::MulAdd(x, splat(1.44269504F), shift);
  const Vec r = hn::NegMulAdd(shifted - shift, splat(0.693147181F), x);
  // This polynomial is a minimax fit of e^r on |r| <= ln 2 / 2.
  Vec p = hn::MulAdd(splat(0.0082902295F), r, splat(0.0418983908F));
  p = hn::MulAdd(p, r, splat(0.166676401F));
  p = hn::MulAdd(p, r, splat(0.499991461F));
  p = hn::MulAdd(p, r, splat(0.999999705F));
  p = hn::MulAdd(p, r, splat(1));
  return p * hn::BitCast(Floats(), hn::ShiftLeft<23>(hn::BitCast(Words(), shifted)));
}

HWY_INLINE Vec exp(Vec x) { return exp_bounded(at_most(88, x)); }
HWY_INLINE Vec sigmoid(Vec x) { return splat(1) / (splat(1) + exp(hn::Neg(x))); }
HWY_INLINE Vec tanh(Vec x) { return splat(1) - splat(2) / (splat(1) + exp(x + x)); }

/// Transposes a square of vectors: each round moves one bit of the lane number into the row number.
HWY_INLINE void transpose_square(Vec (&v)[lanes]) {
  HEED_UNROLL
  for (int round = 0; round < __builtin_ctz(lanes); ++round) {
    Vec next[lanes];
    HEED_UNROLL
    for (int i = 0; i < lanes / 2; ++i) {
      next[i] = hn::ConcatEven(Floats(), v[2 * i + 1], v[2 * i]);
      next[i + lanes / 2] = hn::ConcatOdd(Floats(), v[2 * i + 1], v[2 * i]);
    }
    HEED_UNROLL
    for (int i = 0; i < lanes; ++i) v[i] = next[i];
  }
}

/// Lane i of the result is the sum of vector i of `count` at `vectors`. That is far cheaper than a sum_of() for each.
template <int count = lanes>
HWY_INLINE Vec sums_of(const Vec* vectors) {
  if constexpr (count == 1) {
    return vectors[0];
  } else {
    const Vec low = sums_of<count / 2>(vectors);
    const Vec high = sums_of<count / 2>(vectors + count / 2);
    return hn::ConcatEven(Floats(), high, low) + hn::ConcatOdd(Floats(), high, low);
  }
}

}  // namespace heed::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
