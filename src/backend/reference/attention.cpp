// Attention within sequences and over pairs, for one query at a time.
#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "backend/reference/maps.hpp"

namespace heed {
namespace {

/// Returns the t with which max(0, z - t), or its square, sums to 1. Each k is tried as the size of the support, whose
/// mean and spread then give t exactly (Peters et al. 2019).
double entmax_threshold(Entmax function, std::vector<double> z) {
  std::ranges::sort(z, std::greater());
  double sum = 0;
  double squares = 0;
  double threshold = 0;
  for (int k = 1; k <= std::ssize(z); ++k) {
    sum += z[k - 1];
    squares += z[k - 1] * z[k - 1];
    const double t = (sum - (function == Entmax::sparsemax ? 1 : std::sqrt(k * (1 - squares) + sum * sum))) / k;
    if (!(t < z[k - 1])) break;
    threshold = t;
  }
  return threshold;
}

}  // namespace

template <typename Body>
void ReferenceBackend::each_query(const SequenceOffsets& sequences, const Body& body) const {
  const std::span<const int> queries = sequences.query_offsets;
  const std::span<const int> keys = sequences.key_offsets;
  for (int s = 0; s < sequences.count(); ++s) {
    const int length = keys[s + 1] - keys[s];
    for (int t = 0; t < queries[s + 1] - queries[s]; ++t) {
      const int begin = sequences.radius > 0 ? std::max(t - sequences.radius, 0) : 0;
      const int end = sequences.radius > 0 ? std::min(t + sequences.radius + 1, length) : length;
      body(queries[s] + t, keys[s] + begin, (sequences.causal ? t + 1 : end) - begin);
    }
  }
}

template <typename Body>
void ReferenceBackend::each_query(const Pairs& pairs, const Body& body) const {
  const std::span<const int> offsets = pairs.offsets;
  for (int i = 0; i < pairs.queries(); ++i) body(i, offsets[i], offsets[i + 1] - offsets[i]);
}

template <typename Body>
void ReferenceBackend::each_pair(const Pairs& pairs, const Body& body) const {
  const std::span<const int> keys = pairs.keys;
  each_query(pairs, [&](int i, int first, int count) {
    for (int p = first; p < first + count; ++p) body(p, i, keys[p]);
  });
}

void ReferenceBackend::rotate(const View& x, const View& angles, float direction, const Target& out) {
  const int half = angles.cols / 2;
  const FloatArray sin = direction * array(angles.col_range(0, half));
  const FloatArray cos = array(angles.col_range(half, half));
  for (int col = 0; col < x.cols; col += angles.cols) {
    const FloatArray a = array(x.col_range(col, half));
    const FloatArray b = array(x.col_range(col + half, half));
    put(array(out.view.col_range(col, half)), a * cos - b * sin, out.accumulate);
    put(array(out.view.col_range(col + half, half)), b * cos + a * sin, out.accumulate);
  }
}

size_t ReferenceBackend::attention_saved_size(const SequenceOffsets& sequences, int heads) {
  size_t pairs = 0;
  each_query(sequences, [&](int /*i*/, int /*first*/, int count) { pairs += count; });
  return pairs * heads;
}

void ReferenceBackend::attention(const DotAttention& attention, const SequenceOffsets& sequences, const View& out,
                                 const View& saved) {
  const int width = attention.width();
  float* kept = saved ? elements<float>(saved) : nullptr;
  fill(out, 0);
  each_query(sequences, [&](int i, int first, int count) {
    for (int col = 0; col < out.cols; col += width) {
      const auto head = [&](const View& x, int index) { return row(x.col_range(col, width), index); };
      const auto kv = [&](const View& x, int index) { return row(x.col_range(attention.kv_col(col), width), index); };
      FloatRow scores(count);
      for (int j = 0; j < count; ++j) scores[j] = (head(attention.queries, i) * kv(attention.keys, first + j)).sum();
      const FloatRow weights = softmax(attention.scale * scores);
      for (int j = 0; j < count; ++j) head(out, i) += weights[j] * kv(attention.values, first + j);
      if (kept != nullptr) kept = std::copy(weights.begin(), weights.end(), kept);
    }
  });
}

void ReferenceBackend::attention_backward(const DotAttention& attention, const SequenceOffsets& sequences,
                                          const View& saved, const DotAttentionGradients& gradients) {
  const int width = attention.width();
  const float* kept = elements<float>(saved);
  each_query(sequences, [&](int i, int first, int count) {
    for (int col = 0; col < gradients.output.cols; col += width, kept += count) {
      const auto head = [&](const View& x, int index) { return row(x.col_range(col, width), index); };
      const auto kv = [&](const View& x, int index) { return row(x.col_range(attention.kv_col(col), width), index); };
      const FloatRow weights = Eigen::Map<const FloatRow>(kept, count);
      FloatRow d_weights(count);
      for (int j = 0; j < count; ++j) {
        d_weights[j] = (head(gradients.output, i) * kv(attention.values, first + j)).sum();
        kv(gradients.values, first + j) += weights[j] * head(gradients.output, i);
      }
      const FloatRow d_scores = attention.scale * softmax_backward(weights, d_weights);
      for (int j = 0; j < count; ++j) {
        head(gradients.queries, i) += d_scores[j] * kv(attention.keys, first + j);
        kv(gradients.keys, first + j) += d_scores[j] * head(attention.queries, i);
      }
    }
  });
}

void ReferenceBackend::pair_attention(const DotAttention& attention, const Pairs& pairs, const View& out) {
  const int width = attention.width();
  fill(out, 0);
  each_query(pairs, [&](int i, int first, int count) {
    const std::span<const int> seen = pairs.keys.subspan(first, count);
    for (int col = 0; col < out.cols; col += width) {
      const auto head = [&](const View& x, int index) { return row(x.col_range(col, width), index); };
      const auto kv = [&](const View& x, int index) { return row(x.col_range(attention.kv_col(col), width), index); };
      FloatRow scores(count);
      for (int j = 0; j < count; ++j) scores[j] = (head(attention.queries, i) * kv(attention.keys, seen[j])).sum();
      const FloatRow weights = softmax(attention.scale * scores);
      for (int j = 0; j < count; ++j) head(out, i) += weights[j] * kv(attention.values, seen[j]);
    }
  });
}

void ReferenceBackend::pair_dot(const View& queries, const View& keys, const Pairs& pairs, const View& scores) {
  each_pair(pairs, [&](int p, int i, int j) { column(scores)[p] = (row(queries, i) * row(keys, j)).sum(); });
}

void ReferenceBackend::pair_read(const View& weights, const View& values, const Pairs& pairs, const Target& out) {
  if (!out.accumulate) fill(out.view, 0);
  each_pair(pairs, [&](int p, int i, int j) { row(out.view, i) += column(weights)[p] * row(values, j); });
}

void ReferenceBackend::pair_spread(const View& weights, const View& queries, const Pairs& pairs, const View& out) {
  each_pair(pairs, [&](int p, int i, int j) { row(out, j) += column(weights)[p] * row(queries, i); });
}

void ReferenceBackend::pair_product(const View& queries, const View& keys, const Pairs& pairs, const View& out) {
  each_pair(pairs, [&](int p, int i, int j) { row(out, p) = row(queries, i) * row(keys, j); });
}

void ReferenceBackend::pair_product_backward(const View& queries, const View& keys, const Pairs& pairs,
                                             const View& gradient, const View& query_gradient,
                                             const View& key_gradient) {
  each_pair(pairs, [&](int p, int i, int j) {
    row(query_gradient, i) += row(gradient, p) * row(keys, j);
    row(key_gradient, j) += row(gradient, p) * row(queries, i);
  });
}

void ReferenceBackend::pair_additive(const View& queries, const View& keys, const View& v, const Pairs& pairs,
                                     const View& scores) {
  each_pair(pairs,
            [&](int p, int i, int j) { column(scores)[p] = (row(v) * (row(queries, i) + row(keys, j)).tanh()).sum(); });
}

void ReferenceBackend::pair_additive_backward(const View& queries, const View& keys, const View& v, const Pairs& pairs,
                                              const View& gradient, const View& query_gradient,
                                              const View& key_gradient, const View& v_gradient) {
  each_pair(pairs, [&](int p, int i, int j) {
    const FloatRow hidden = (row(queries, i) + row(keys, j)).tanh();
    const FloatRow d_sum = column(gradient)[p] * row(v) * (1 - hidden.square());
    row(v_gradient) += column(gradient)[p] * hidden;
    row(query_gradient, i) += d_sum;
    row(key_gradient, j) += d_sum;
  });
}

void ReferenceBackend::pair_softmax(const View& scores, const Pairs& pairs, const View& weights) {
  each_query(pairs, [&](int /*i*/, int first, int count) {
    const auto own = [&](const View& x) { return row(x.row_range(first, count).reshaped(count)); };
    own(weights) = softmax(own(scores));
  });
}

void ReferenceBackend::pair_softmax_backward(const View& weights, const Pairs& pairs, const View& gradient) {
  each_query(pairs, [&](int /*i*/, int first, int count) {
    const auto own = [&](const View& x) { return row(x.row_range(first, count).reshaped(count)); };
    own(gradient) = softmax_backward(own(weights), own(gradient));
  });
}

void ReferenceBackend::pair_entmax(Entmax function, const View& scores, const Pairs& pairs, const View& weights) {
  each_query(pairs, [&](int /*i*/, int first, int count) {
    const auto own = [&](const View& x) { return row(x.row_range(first, count).reshaped(count)); };
    const FloatRow z = (own(scores) - own(scores).maxCoeff()) / (function == Entmax::sparsemax ? 1 : 2);
    // A NaN cannot be sorted, and is passed on.
    const float threshold = z.hasNaN() ? NAN : static_cast<float>(entmax_threshold(function, {z.begin(), z.end()}));
    own(weights) = (z < threshold).select(0, z - threshold);
    if (function == Entmax::entmax15) own(weights) = own(weights).square();
  });
}

void ReferenceBackend::pair_entmax_backward(Entmax function, const View& weights, const Pairs& pairs,
                                            const View& gradient) {
  each_query(pairs, [&](int /*i*/, int first, int count) {
    const auto own = [&](const View& x) { return row(x.row_range(first, count).reshaped(count)); };
    const FloatRow s = function == Entmax::sparsemax ? FloatRow(own(weights).sign()) : FloatRow(own(weights).sqrt());
    own(gradient) = s * (own(gradient) - (s * own(gradient)).sum() / s.sum());
  });
}

}  // namespace heed
