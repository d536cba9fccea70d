// This is attention over lists of (query, key) pairs, with which any score, window or beam's cache can be written.
#include "backend/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/pairs.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/kernels-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace heed::HWY_NAMESPACE {
namespace {

/// Sets scores[p] to the sum over the columns of term(chunk, key row, sum so far). scores is [P, 1].
template <typename Term>
HWY_INLINE void score_keys(const View keys, std::span<const int> seen, float* scores, const Term& term) {
  each_chunk(static_cast<int>(seen.size()), [&](Chunk some) HEED_SIMD {
    Vec sums[lanes];
    for (int p = 0; p < some.count; ++p) {
      const float* key = row_of(keys, seen[some.at + p]);
      Vec sum = zeros();
      each_chunk(keys.cols, [&](Chunk at) HEED_SIMD { sum = term(at, key, sum); });
      sums[p] = sum;
    }
    for (int p = some.count; p < lanes; ++p) sums[p] = zeros();
    some.store(sums_of(sums), scores);
  });
}

void dot_keys(const float* query, const View& keys, std::span<const int> seen, float* scores) {
  score_keys(keys, seen, scores, [&](Chunk at, const float* key, Vec sum) HEED_SIMD {
    return hn::MulAdd(at.load(query), at.load(key), sum);
  });
}

void softmax(const float* scores, int count, float scale, float* weights) {
  Vec top = splat(lowest);
  each_chunk(count, [&](Chunk at) HEED_SIMD { top = hn::Max(top, at.only(at.load(scores), lowest)); });
  top = hn::MaxOfLanes(Floats(), top);
  Vec sum = zeros();
  each_chunk(count, [&](Chunk at) HEED_SIMD {
    const Vec weight = exp_bounded((at.only(at.load(scores), lowest) - top) * splat(scale));
    at.store(weight, weights);
    sum += weight;
  });
  const Vec share = splat(1) / hn::SumOfLanes(Floats(), sum);
  each_chunk(count, [&](Chunk at) HEED_SIMD { at.store(at.load(weights) * share, weights); });
}

/// With z = (scores - their top) / power, the weights are max(0, z - t)^power. Their sum is convex in t, and at least 1
/// at t = -1, so Newton's method climbs from there to where it is 1 without ever passing it. That needs no sorting.
template <int power>
void entmax(const float* scores, int count, float* weights) {
  constexpr int most_steps = 64;
  Vec top = splat(lowest);
  each_chunk(count, [&](Chunk at) HEED_SIMD { top = hn::Max(top, at.only(at.load(scores), lowest)); });
  top = hn::MaxOfLanes(Floats(), top);
  float t = -1;
  const auto excess = [&](Chunk at) HEED_SIMD {
    return at.only(at_least(0, hn::MulAdd(at.load(scores) - top, splat(1.0F / power), splat(-t))));
  };
  for (int step = 0; step < most_steps; ++step) {
    Vec sum = zeros();
    Vec slope = zeros();
    each_chunk(count, [&](Chunk at) HEED_SIMD {
      const Vec x = excess(at);
      sum += power == 1 ? x : x * x;
      slope += power == 1 ? hn::IfThenElseZero(x > zeros(), splat(1)) : x + x;
    });
    const float next = t + (sum_of(sum) - 1) / sum_of(slope);
    if (!(next > t)) break;
    t = next;
  }
  each_chunk(count, [&](Chunk at) HEED_SIMD {
    const Vec x = excess(at);
    at.store(power == 1 ? x : x * x, weights);
  });
}

template <int vectors>
HWY_INLINE void read_vectors(const float* weights, const View values, std::span<const int> seen, int first, int last,
                             float* out, bool accumulate) {
  const auto chunk = [&](int v) HEED_SIMD { return Chunk{first + v * lanes, v == vectors - 1 ? last : lanes}; };
  Vec sums[vectors];
  HEED_UNROLL
  for (Vec& sum : sums) sum = zeros();
  for (size_t p = 0; p < seen.size(); ++p) {
    HEED_UNROLL
    for (int v = 0; v < vectors; ++v)
      sums[v] = hn::MulAdd(splat(weights[p]), chunk(v).load(row_of(values, seen[p])), sums[v]);
  }
  HEED_UNROLL
  for (int v = 0; v < vectors; ++v) chunk(v).put(sums[v], out, accumulate);
}

void read_values(const float* weights, const View values, std::span<const int> seen, float* out, bool accumulate) {
  constexpr int wide = 8;
  int first = 0;
  for (; first + wide * lanes <= values.cols; first += wide * lanes) {
    read_vectors<wide>(weights, values, seen, first, lanes, out, accumulate);
  }
  for (; first + 2 * lanes <= values.cols; first += 2 * lanes) {
    read_vectors<2>(weights, values, seen, first, lanes, out, accumulate);
  }
  each_chunk(values.cols - first, [&](Chunk at) HEED_SIMD {
    read_vectors<1>(weights, values, seen, first + at.at, at.count, out, accumulate);
  });
}

}  // namespace

void CpuBackend::pair_attention(const DotAttention& attention, const Pairs& pairs, const View& out) {
  if (pair_attention_in_registers(attention, pairs, out)) return;
  const int width = attention.width();
  float* weights = temporary(pairs.most_keys());
  for (int i = 0; i < pairs.queries(); ++i) {
    const std::span<const int> seen = pairs.keys_of(i);
    for (int col = 0; col < out.cols; col += width) {
      const int kv_col = attention.kv_col(col);
      dot_keys(row_of(attention.queries, i) + col, attention.keys.col_range(kv_col, width), seen, weights);
      softmax(weights, static_cast<int>(seen.size()), attention.scale, weights);
      read_values(weights, attention.values.col_range(kv_col, width), seen, row_of(out, i) + col, false);
    }
  }
}

void CpuBackend::pair_dot(const View& queries, const View& keys, const Pairs& pairs, const View& scores) {
  for (int i = 0; i < pairs.queries(); ++i) {
    dot_keys(row_of(queries, i), keys, pairs.keys_of(i), data_of(scores) + pairs.offsets[i]);
  }
}

void CpuBackend::pair_read(const View& weights, const View& values, const Pairs& pairs, const Target& out) {
  for (int i = 0; i < pairs.queries(); ++i) {
    read_values(data_of(weights) + pairs.offsets[i], values, pairs.keys_of(i), row_of(out.view, i), out.accumulate);
  }
}

void CpuBackend::pair_spread(const View& weights, const View& queries, const Pairs& pairs, const View& out) {
  for (int i = 0; i < pairs.queries(); ++i) {
    const float* query = row_of(queries, i);
    for (int p = pairs.offsets[i]; p < pairs.offsets[i + 1]; ++p) {
      const Vec weight = splat(data_of(weights)[p]);
      float* to = row_of(out, pairs.keys[p]);
      each_chunk(out.cols, [&](Chunk at) HEED_SIMD { at.add_to(weight * at.load(query), to); });
    }
  }
}

void CpuBackend::pair_product(const View& queries, const View& keys, const Pairs& pairs, const View& out) {
  for (int i = 0; i < pairs.queries(); ++i) {
    const float* query = row_of(queries, i);
    for (int p = pairs.offsets[i]; p < pairs.offsets[i + 1]; ++p) {
      const float* key = row_of(keys, pairs.keys[p]);
      float* to = row_of(out, p);
      each_chunk(out.cols, [&](Chunk at) HEED_SIMD { at.store(at.load(query) * at.load(key), to); });
    }
  }
}

void CpuBackend::pair_product_backward(const View& queries, const View& keys, const Pairs& pairs, const View& gradient,
                                       const View& query_gradient, const View& key_gradient) {
  for (int i = 0; i < pairs.queries(); ++i) {
    const float* query = row_of(queries, i);
    float* d_query = row_of(query_gradient, i);
    for (int p = pairs.offsets[i]; p < pairs.offsets[i + 1]; ++p) {
      const float* key = row_of(keys, pairs.keys[p]);
      const float* d = row_of(gradient, p);
      float* d_key = row_of(key_gradient, pairs.keys[p]);
      each_chunk(gradient.cols, [&](Chunk at) HEED_SIMD {
        at.add_to(at.load(d) * at.load(key), d_query);
        at.add_to(at.load(d) * at.load(query), d_key);
      });
    }
  }
}

void CpuBackend::pair_additive(const View& queries, const View& keys, const View& v, const Pairs& pairs,
                               const View& scores) {
  const float* along = data_of(v);
  for (int i = 0; i < pairs.queries(); ++i) {
    const float* query = row_of(queries, i);
    score_keys(keys, pairs.keys_of(i), data_of(scores) + pairs.offsets[i],
               [&](Chunk at, const float* key, Vec sum)
                   HEED_SIMD { return hn::MulAdd(at.load(along), tanh(at.load(query) + at.load(key)), sum); });
  }
}

void CpuBackend::pair_additive_backward(const View& queries, const View& keys, const View& v, const Pairs& pairs,
                                        const View& gradient, const View& query_gradient, const View& key_gradient,
                                        const View& v_gradient) {
  const float* along = data_of(v);
  float* d_along = data_of(v_gradient);
  for (int i = 0; i < pairs.queries(); ++i) {
    const float* query = row_of(queries, i);
    float* d_query = row_of(query_gradient, i);
    for (int p = pairs.offsets[i]; p < pairs.offsets[i + 1]; ++p) {
      const float* key = row_of(keys, pairs.keys[p]);
      float* d_key = row_of(key_gradient, pairs.keys[p]);
      const Vec d_score = splat(data_of(gradient)[p]);
      each_chunk(keys.cols, [&](Chunk at) HEED_SIMD {
        const Vec hidden = tanh(at.load(query) + at.load(key));
        const Vec d_sum = d_score * at.load(along) * hn::NegMulAdd(hidden, hidden, splat(1));
        at.add_to(d_score * hidden, d_along);
        at.add_to(d_sum, d_query);
        at.add_to(d_sum, d_key);
      });
    }
  }
}

void CpuBackend::pair_softmax(const View& scores, const Pairs& pairs, const View& weights) {
  for (int i = 0; i < pairs.queries(); ++i) {
    const int first = pairs.offsets[i];
    softmax(data_of(scores) + first, pairs.offsets[i + 1] - first, 1, data_of(weights) + first);
  }
}

void CpuBackend::pair_softmax_backward(const View& weights, const Pairs& pairs, const View& gradient) {
  for (int i = 0; i < pairs.queries(); ++i) {
    const int count = pairs.offsets[i + 1] - pairs.offsets[i];
    const float* a = data_of(weights) + pairs.offsets[i];
    float* d = data_of(gradient) + pairs.offsets[i];
    Vec mean = zeros();
    each_chunk(count, [&](Chunk at) HEED_SIMD { mean = hn::MulAdd(at.load(a), at.load(d), mean); });
    mean = hn::SumOfLanes(Floats(), mean);
    each_chunk(count, [&](Chunk at) HEED_SIMD { at.store(at.load(a) * (at.load(d) - mean), d); });
  }
}

void CpuBackend::pair_entmax(Entmax function, const View& scores, const Pairs& pairs, const View& weights) {
  const auto kernel = function == Entmax::sparsemax ? entmax<1> : entmax<2>;
  for (int i = 0; i < pairs.queries(); ++i) {
    const int first = pairs.offsets[i];
    kernel(data_of(scores) + first, pairs.offsets[i + 1] - first, data_of(weights) + first);
  }
}

void CpuBackend::pair_entmax_backward(Entmax function, const View& weights, const Pairs& pairs, const View& gradient) {
  for (int i = 0; i < pairs.queries(); ++i) {
    const int count = pairs.offsets[i + 1] - pairs.offsets[i];
    const float* a = data_of(weights) + pairs.offsets[i];
    float* d = data_of(gradient) + pairs.offsets[i];
    const auto slope = [&](Chunk at) HEED_SIMD {
      return function == Entmax::sparsemax ? hn::IfThenElseZero(at.load(a) > zeros(), splat(1)) : hn::Sqrt(at.load(a));
    };
    Vec weighted = zeros();
    Vec total = zeros();
    each_chunk(count, [&](Chunk at) HEED_SIMD {
      weighted = hn::MulAdd(slope(at), at.load(d), weighted);
      total += slope(at);
    });
    const Vec mean = splat(sum_of(weighted) / sum_of(total));
    each_chunk(count, [&](Chunk at) HEED_SIMD { at.store(slope(at) * (at.load(d) - mean), d); });
  }
}

}  // namespace heed::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
