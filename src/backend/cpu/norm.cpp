// This file has dropout, alone and fused with the residual sum and layer or RMS normalisation.
#include "backend/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/norm.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/kernels-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace heed::HWY_NAMESPACE {
namespace {

/// Gives one row of a dropout mask. It is a hash, so the backward pass works it out again and nothing is stored.
class RowMask {
 public:
  HWY_INLINE RowMask(const DropoutMask& mask, int row)
      : drops_(mask.rate > 0),
        key_(drops_ ? static_cast<uint32_t>(mix(mask.key, static_cast<uint32_t>(mask.row_keys[row]))) : 0),
        threshold_(static_cast<int32_t>((mask.rate - 0.5) * 4294967295.0)),
        scale_(1 / (1 - mask.rate)) {}

  HWY_INLINE Vec operator()(Vec x, Chunk at) const {
    if (!drops_) return x;
    // The multipliers come from Chris Wellons's search for low-bias 32-bit hashes.
    constexpr uint32_t golden = 0x9e3779b9U;
    auto bits = hn::Iota(Words(), 0) * hn::Set(Words(), golden) + hn::Set(Words(), key_ + golden * at.at);
    bits = hn::Xor(bits, hn::ShiftRight<16>(bits)) * hn::Set(Words(), 0x7feb352dU);
    bits = hn::Xor(bits, hn::ShiftRight<15>(bits)) * hn::Set(Words(), 0x846ca68bU);
    const auto kept = hn::BitCast(Ints(), bits) > hn::Set(Ints(), threshold_);
    return hn::IfThenElseZero(hn::RebindMask(Floats(), kept), x * splat(scale_));
  }

 private:
  bool drops_;
  uint32_t key_;
  int32_t threshold_;
  float scale_;
};

/// Rows are taken a vector's worth at a time, so that their sums, roots and divisions are done in one go.
/// Meanwhile the next rows are fetched, since what is saved for the backward pass has long left the cache.
struct RowSums {
  Vec partial[lanes];
  float totals[lanes];

  HWY_INLINE RowSums() {
    for (Vec& sum : partial) sum = zeros();
  }
  HWY_INLINE Vec mean(int cols) const { return sums_of(partial) * splat(1 / static_cast<float>(cols)); }
};

}  // namespace

void CpuBackend::dropout(const View& x, const DropoutMask& mask, const View& y) {
  for (int i = 0; i < x.rows; ++i) {
    const RowMask drop(mask, i);
    const float* from = row_of(x, i);
    float* to = row_of(y, i);
    each_chunk(x.cols, [&](Chunk at) HEED_SIMD { at.store(drop(at.load(from), at), to); });
  }
}

void CpuBackend::residual_norm(const View& residual, const View& branch, const ResidualNorm& norm, const View& normed) {
  const int cols = branch.cols;
  const float* gain = data_of(norm.gain);
  const float* bias = norm.bias ? data_of(norm.bias) : nullptr;
  RowSums means;
  RowSums scales;
  for (int first = 0; first < branch.rows; first += lanes) {
    const int rows = std::min(lanes, branch.rows - first);
    for (int r = 0; r < rows; ++r) {
      const RowMask drop(norm.mask, first + r);
      const float* from = row_of(branch, first + r);
      const float* kept = residual ? row_of(residual, first + r) : nullptr;
      float* sum = row_of(norm.sum, first + r);
      Vec total = zeros();
      each_chunk(cols, [&](Chunk at) HEED_SIMD {
        Vec x = drop(at.load(from), at);
        if (kept != nullptr) x += at.load(kept);
        at.store(x, sum);
        total += x;
      });
      means.partial[r] = total;
    }
    store(bias != nullptr ? means.mean(cols) : zeros(), means.totals);

    for (int r = 0; r < rows; ++r) {
      const float* sum = row_of(norm.sum, first + r);
      Vec squares = zeros();
      each_chunk(cols, [&](Chunk at) HEED_SIMD {
        const Vec centred = at.only(at.load(sum) - splat(means.totals[r]));
        fetch_line(sum + lanes * norm.sum.stride + at.at);
        squares = hn::MulAdd(centred, centred, squares);
      });
      scales.partial[r] = squares;
    }
    store(splat(1) / hn::Sqrt(scales.mean(cols) + splat(norm.epsilon)), scales.totals);

    for (int r = 0; r < rows; ++r) {
      const float mean = row_of(norm.moments, first + r)[0] = means.totals[r];
      const float scale = row_of(norm.moments, first + r)[1] = scales.totals[r];
      const float* sum = row_of(norm.sum, first + r);
      float* out = row_of(normed, first + r);
      each_chunk(cols, [&](Chunk at) HEED_SIMD {
        fetch_line(out + lanes * normed.stride + at.at);
        const Vec shift = bias != nullptr ? at.load(bias) : zeros();
        at.store(hn::MulAdd((at.load(sum) - splat(mean)) * splat(scale), at.load(gain), shift), out);
      });
    }
  }
}

// With x the normalised row and g = gain * its gradient, the sum's gradient is (g - mean(g) - x mean(g x)) / deviation.
void CpuBackend::residual_norm_backward(const ResidualNorm& norm, const ResidualNormGradients& gradients) {
  const int cols = norm.sum.cols;
  const float* gain = data_of(norm.gain);
  float* d_gain = data_of(gradients.gain);
  float* d_bias = norm.bias ? data_of(gradients.bias) : nullptr;
  const bool accumulate = gradients.sum.accumulate;
  RowSums plain;
  RowSums weighted;
  for (int first = 0; first < norm.sum.rows; first += lanes) {
    const int rows = std::min(lanes, norm.sum.rows - first);
    for (int r = 0; r < rows; ++r) {
      const float* sum = row_of(norm.sum, first + r);
      const float* d_normed = row_of(gradients.normed, first + r);
      const Vec mean = splat(row_of(norm.moments, first + r)[0]);
      const Vec scale = splat(row_of(norm.moments, first + r)[1]);
      Vec sum_g = zeros();
      Vec sum_gx = zeros();
      each_chunk(cols, [&](Chunk at) HEED_SIMD {
        const Vec d = at.load(d_normed);
        const Vec dx = d * (at.load(sum) - mean) * scale;
        if (d_bias != nullptr) at.add_to(d, d_bias);
        at.add_to(dx, d_gain);
        sum_g = hn::MulAdd(d, at.load(gain), sum_g);
        sum_gx = hn::MulAdd(dx, at.load(gain), sum_gx);
      });
      plain.partial[r] = sum_g;
      weighted.partial[r] = sum_gx;
    }
    store(d_bias != nullptr ? plain.mean(cols) : zeros(), plain.totals);
    store(weighted.mean(cols), weighted.totals);

    for (int r = 0; r < rows; ++r) {
      const RowMask drop(norm.mask, first + r);
      const float* sum = row_of(norm.sum, first + r);
      const float* d_normed = row_of(gradients.normed, first + r);
      float* d_sum = row_of(gradients.sum.view, first + r);
      float* d_branch = row_of(gradients.branch, first + r);
      const Vec mean = splat(row_of(norm.moments, first + r)[0]);
      const Vec scale = splat(row_of(norm.moments, first + r)[1]);
      const Vec mean_g = splat(plain.totals[r]);
      const Vec mean_gx = splat(weighted.totals[r]);
      each_chunk(cols, [&](Chunk at) HEED_SIMD {
        const Vec x = (at.load(sum) - mean) * scale;
        Vec d = hn::NegMulAdd(x, mean_gx, at.load(d_normed) * at.load(gain) - mean_g) * scale;
        if (accumulate) d += at.load(d_sum);
        fetch_line(sum + lanes * norm.sum.stride + at.at);
        at.store(d, d_sum);
        at.store(drop(d, at), d_branch);
      });
    }
  }
}

}  // namespace heed::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
