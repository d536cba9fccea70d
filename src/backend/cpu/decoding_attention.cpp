// This is attention for one decoding step, for heads of the usual widths.
//
// One vector holds the scores of four keys under each of several heads, a head to each 128-bit block. So whole rows of
// the cache are read in order, and a softmax needs only shuffles within blocks.
#include "backend/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/decoding_attention.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/kernels-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace heed::HWY_NAMESPACE {
namespace {

constexpr int keys_at_once = 4;
constexpr int heads_at_once = lanes / keys_at_once;
/// One sentence has about this many queries, and they see mostly the same rows.
constexpr int queries_ahead = 4;

HWY_INLINE Vec block_max(Vec v) {
  v = hn::Max(v, hn::Shuffle2301(v));
  return hn::Max(v, hn::Shuffle1032(v));
}

HWY_INLINE Vec block_sum(Vec v) {
  v += hn::Shuffle2301(v);
  return v + hn::Shuffle1032(v);
}

/// Attends with one query, under the heads that `attention` and `out` have been cut to. Each head is `vectors` wide.
template <int vectors>
HWY_INLINE void attend(const DotAttention& attention, int query, std::span<const int> seen, std::span<const int> soon,
                       float* weights, float* out) {
  constexpr int row_vectors = heads_at_once * vectors;
  const View keys = attention.keys;
  const View values = attention.values;
  const int count = static_cast<int>(seen.size());
  const auto part = [](const float* row, int v) HEED_SIMD { return load(row + ptrdiff_t{v} * lanes); };
  const float* q = row_of(attention.queries, query);
  const Vec key_number = hn::ConvertTo(Floats(), hn::And(hn::Iota(Ints(), 0), hn::Set(Ints(), keys_at_once - 1)));

  Vec top = splat(lowest);
  for (int first = 0; first < count; first += keys_at_once) {
    // Each query fetches its share of the rows that the next sentence's will read.
    if (const size_t next = first + query % keys_at_once; next < soon.size()) {
      HEED_UNROLL
      for (int col = 0; col < row_vectors * lanes; col += 16) {
        __builtin_prefetch(row_of(keys, soon[next]) + col);
        __builtin_prefetch(row_of(values, soon[next]) + col);
      }
    }
    Vec products[lanes];
    HEED_UNROLL
    for (int k = 0; k < keys_at_once; ++k) {
      const float* key = row_of(keys, seen[std::min(first + k, count - 1)]);
      HEED_UNROLL
      for (int head = 0; head < heads_at_once; ++head) {
        Vec sum = zeros();
        HEED_UNROLL
        for (int v = head * vectors; v < (head + 1) * vectors; ++v) sum = hn::MulAdd(part(q, v), part(key, v), sum);
        products[head * keys_at_once + k] = sum;
      }
    }
    const auto real = key_number < splat(static_cast<float>(count - first));
    const Vec scores = hn::IfThenElse(real, sums_of(products), splat(lowest));
    store(scores, weights + ptrdiff_t{first} * heads_at_once);
    top = hn::Max(top, scores);
  }

  top = block_max(top);
  Vec total = zeros();
  for (int first = 0; first < count; first += keys_at_once) {
    float* at = weights + ptrdiff_t{first} * heads_at_once;
    const Vec weight = exp_bounded((load(at) - top) * splat(attention.scale));
    store(weight, at);
    total += weight;
  }
  float shares[lanes];
  store(splat(1) / block_sum(total), shares);

  Vec sums[row_vectors];
  HEED_UNROLL
  for (Vec& sum : sums) sum = zeros();
  for (unsigned p = 0; p < seen.size(); ++p) {
    const float* value = row_of(values, seen[p]);
    const float* weight = weights + (p / keys_at_once * lanes + p % keys_at_once);
    HEED_UNROLL
    for (int v = 0; v < row_vectors; ++v) {
      sums[v] = hn::MulAdd(splat(weight[ptrdiff_t{v / vectors} * keys_at_once]), part(value, v), sums[v]);
    }
  }
  HEED_UNROLL
  for (int v = 0; v < row_vectors; ++v) {
    store(sums[v] * splat(shares[ptrdiff_t{v / vectors} * keys_at_once]), out + ptrdiff_t{v} * lanes);
  }
}

template <int width>
void attend_all(const DotAttention& attention, const Pairs& pairs, int first_col, float* weights, const View& out) {
  const auto cut = [&](const View& x) { return x.col_range(first_col, heads_at_once * width); };
  const DotAttention heads{cut(attention.queries), cut(attention.keys), cut(attention.values), heads_at_once,
                           attention.scale};
  for (int i = 0; i < pairs.queries(); ++i) {
    const auto soon = i + queries_ahead < pairs.queries() ? pairs.keys_of(i + queries_ahead) : std::span<const int>();
    attend<width / lanes>(heads, i, pairs.keys_of(i), soon, weights, row_of(out, i) + first_col);
  }
}

}  // namespace

bool CpuBackend::pair_attention_in_registers(const DotAttention& attention, const Pairs& pairs, const View& out) {
  const int width = attention.width();
  if (attention.keys.cols != out.cols) return false;
  if (attention.heads % heads_at_once != 0 || (width != 16 && width != 32 && width != 64)) return false;
  const auto kernel = width == 16 ? attend_all<16> : (width == 32 ? attend_all<32> : attend_all<64>);

  const int groups = attention.heads / heads_at_once;
  const ptrdiff_t group_floats = round_up(round_up(pairs.most_keys(), keys_at_once) * heads_at_once, 16);
  float* weights = temporary(groups * group_floats);
  const int parts = part_count(threads(), groups, 10.0 * pairs.count() * out.cols);
  in_parts(parts, groups, [&](int part, int begin, int end) {
    for (int group = begin; group < end; ++group) {
      kernel(attention, pairs, group * heads_at_once * width, weights + part * group_floats, out);
    }
  });
  return true;
}

}  // namespace heed::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
