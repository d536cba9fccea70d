// This is dot-product attention within sentences.
//
// The weights are held as [keys, queries], with the queries along the lanes, so the softmax needs no sum across lanes.
// Queries go in bands, each over only the keys that it can see: that makes a radius cost linear time and memory.
#include "backend/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/attention.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/kernels-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace heed::HWY_NAMESPACE {
namespace {

constexpr int band_width = 2 * lanes;

/// A band is a run of one sentence's queries, and the keys that any of them sees.
struct Band {
  int first_query;
  int queries;
  int first_key;
  int keys;
  /// This is the first key's position in the sentence, less the first query's.
  int lead;

  int width() const { return round_up(queries, lanes); }
  size_t size() const { return static_cast<size_t>(keys) * width(); }
};

template <typename Body>
void each_band(const SequenceOffsets& sequences, const Body& body) {
  for (int s = 0; s < sequences.count(); ++s) {
    const int queries = sequences.query_offsets[s + 1] - sequences.query_offsets[s];
    const int keys = sequences.key_offsets[s + 1] - sequences.key_offsets[s];
    for (int first = 0; first < queries; first += band_width) {
      const int end = std::min(queries, first + band_width);
      const int low = sequences.radius > 0 ? std::max(0, first - sequences.radius) : 0;
      int high = sequences.radius > 0 ? std::min(keys, end + sequences.radius) : keys;
      if (sequences.causal) high = std::min(high, end);
      body(Band{sequences.query_offsets[s] + first, end - first, sequences.key_offsets[s] + low, high - low,
                low - first});
    }
  }
}

/// Cuts one head's part of one band out of the matrices, which have a row for each query or for each key.
class HeadBlock {
 public:
  HeadBlock(const DotAttention& attention, const Band& band, int col)
      : band_(band), col_(col), kv_col_(attention.kv_col(col)), width_(attention.width()) {}

  View by_query(const View& x) const { return x.block(band_.first_query, band_.queries, col_, width_); }
  View by_key(const View& x) const { return x.block(band_.first_key, band_.keys, kv_col_, width_); }
  // These fetch the block below, which is about the next sentence's. Its rows are too short and too far apart for the
  // hardware to foresee.
  HWY_INLINE void fetch_by_query(const View& x) const {
    fetch(x, band_.first_query + band_.queries, band_.queries, col_);
  }
  HWY_INLINE void fetch_by_key(const View& x) const { fetch(x, band_.first_key + band_.keys, band_.keys, kv_col_); }
  /// Given this head's saved weights, this fetches those of the head after the next.
  HWY_INLINE void fetch_weights(const float* own) const {
    for (size_t at = 2 * band_.size(); at < 3 * band_.size(); at += 16) fetch_line(own + at);
  }

 private:
  HWY_INLINE void fetch(const View& x, int first_row, int rows, int col) const {
    const int end = std::min(x.rows, first_row + rows);
    for (int row = first_row; row < end; ++row) {
      for (int at = col; at < col + width_; at += 16) fetch_line(row_of(x, row) + at);
    }
  }

  Band band_;
  int col_;
  int kv_col_;
  int width_;
};

/// Holds the working memory for one band and head at a time.
class HeadScratch {
 public:
  static size_t floats(int keys, int width) {
    return size_t{1} * (keys + width) * band_width + size_t{1} * std::max(keys, band_width) * round_up(width, lanes);
  }
  HeadScratch(float* memory, int keys, int width)
      : weights_(memory),
        columns_(memory + ptrdiff_t{keys} * band_width),
        rows_(columns_ + ptrdiff_t{width} * band_width) {}

  float* weights() const { return weights_; }
  /// Returns the transpose of x, ready to be the right factor of a product.
  View transposed_factor(const View& x) const {
    const View result = host_view(columns_, x.cols, round_up(x.rows, lanes));
    transpose_padded(x, data_of(result), result.stride);
    return result;
  }
  /// Returns x, ready to be the right factor of a product.
  View factor(const View& x) const {
    if (x.cols % lanes == 0) return x;
    const View result = host_view(rows_, x.rows, x.cols, round_up(x.cols, lanes));
    copy_padded(x, data_of(result), result.stride);
    return result;
  }

 private:
  float* weights_;
  float* columns_;
  float* rows_;
};

int most_keys(const SequenceOffsets& sequences) {
  int most = 0;
  each_band(sequences, [&](const Band& band) { most = std::max(most, band.keys); });
  return most;
}

void hide_unseen(const SequenceOffsets& sequences, const Band& band, const View& scores) {
  if (!sequences.causal && sequences.radius == 0) return;
  const float reach = sequences.radius > 0 ? static_cast<float>(sequences.radius) : -lowest;
  const Vec most_ahead = splat(sequences.causal ? 0 : reach);
  for (int query = 0; query < scores.cols; query += lanes) {
    Vec ahead = splat(static_cast<float>(band.lead - query)) - hn::Iota(Floats(), 0);
    for (int key = 0; key < scores.rows; ++key, ahead += splat(1)) {
      float* at = row_of(scores, key) + query;
      store(hn::IfThenElse(hn::Or(ahead > most_ahead, ahead < splat(-reach)), splat(lowest), load(at)), at);
    }
  }
}

void softmax_down_columns(const View scores, float scale) {
  for (int query = 0; query < scores.cols; query += lanes) {
    const View column = scores.col_range(query, lanes);
    Vec top = splat(lowest);
    for (int key = 0; key < column.rows; ++key) top = hn::Max(top, load(row_of(column, key)));
    Vec sum = zeros();
    for (int key = 0; key < column.rows; ++key) {
      const Vec weight = exp_bounded((load(row_of(column, key)) - top) * splat(scale));
      store(weight, row_of(column, key));
      sum += weight;
    }
    const Vec share = splat(1) / sum;
    for (int key = 0; key < column.rows; ++key) store(load(row_of(column, key)) * share, row_of(column, key));
  }
}

/// Turns the weights' gradient into the unscaled scores', in place.
void softmax_down_columns_backward(const View weights, const View gradient, float scale) {
  for (int query = 0; query < weights.cols; query += lanes) {
    Vec mean = zeros();
    for (int key = 0; key < weights.rows; ++key) {
      mean = hn::MulAdd(load(row_of(weights, key) + query), load(row_of(gradient, key) + query), mean);
    }
    for (int key = 0; key < weights.rows; ++key) {
      float* at = row_of(gradient, key) + query;
      store(load(row_of(weights, key) + query) * splat(scale) * (load(at) - mean), at);
    }
  }
}

}  // namespace

void CpuBackend::rotate(const View& x, const View& angles, float direction, const Target& out) {
  const int half = angles.cols / 2;
  const int cols = x.cols;
  const bool accumulate = out.accumulate;
  for (int t = 0; t < x.rows; ++t) {
    const float* sines = row_of(angles, t);
    const float* from = row_of(x, t);
    float* to = row_of(out.view, t);
    each_chunk(half, [&](Chunk at) HEED_SIMD {
      const Vec sin = at.load(sines) * splat(direction);
      const Vec cos = at.load(sines + half);
      for (int col = 0; col < cols; col += 2 * half) {
        const Vec a = at.load(from + col);
        const Vec b = at.load(from + col + half);
        at.put(hn::NegMulAdd(b, sin, a * cos), to + col, accumulate);
        at.put(hn::MulAdd(a, sin, b * cos), to + col + half, accumulate);
      }
    });
  }
}

size_t CpuBackend::attention_saved_size(const SequenceOffsets& sequences, int heads) {
  size_t size = 0;
  each_band(sequences, [&](const Band& band) { size += band.size() * heads; });
  return size;
}

void CpuBackend::attention(const DotAttention& attention, const SequenceOffsets& sequences, const View& out,
                           const View& saved) {
  float* kept = data_of(saved);
  const int width = attention.width();
  const int keys = most_keys(sequences);
  const HeadScratch scratch(temporary(HeadScratch::floats(keys, width)), keys, width);
  each_band(sequences, [&](const Band& band) {
    for (int col = 0; col < out.cols; col += width) {
      const HeadBlock head(attention, band, col);
      const View weights = host_view(kept == nullptr ? scratch.weights() : kept, band.keys, band.width());
      if (kept != nullptr) {
        head.fetch_weights(kept);
        kept += band.size();
      }

      head.fetch_by_query(attention.queries);
      run(product({head.by_key(attention.keys)}, scratch.transposed_factor(head.by_query(attention.queries)),
                  {weights}));
      head.fetch_by_key(attention.keys);
      hide_unseen(sequences, band, weights);
      head.fetch_by_query(out);
      softmax_down_columns(weights, attention.scale);
      head.fetch_by_key(attention.values);
      run(product(transposed(weights), scratch.factor(head.by_key(attention.values)), {head.by_query(out)}));
    }
  });
}

void CpuBackend::attention_backward(const DotAttention& attention, const SequenceOffsets& sequences, const View& saved,
                                    const DotAttentionGradients& gradients) {
  float* kept = data_of(saved);
  const int width = attention.width();
  const int keys = most_keys(sequences);
  const HeadScratch scratch(temporary(HeadScratch::floats(keys, width)), keys, width);
  each_band(sequences, [&](const Band& band) {
    for (int col = 0; col < attention.queries.cols; col += width, kept += band.size()) {
      const HeadBlock head(attention, band, col);
      const auto real_queries = [&](const View& x) { return Operand{x.col_range(0, band.queries)}; };
      const View weights = host_view(kept, band.keys, band.width());
      const View d_scores = host_view(scratch.weights(), band.keys, band.width());
      const View d_out = head.by_query(gradients.output);

      head.fetch_by_key(attention.values);
      run(product({head.by_key(attention.values)}, scratch.transposed_factor(d_out), {d_scores}));
      head.fetch_weights(kept);
      softmax_down_columns_backward(weights, d_scores, attention.scale);
      head.fetch_by_query(attention.queries);
      run(product(real_queries(weights), scratch.factor(d_out), {head.by_key(gradients.values), true}));
      head.fetch_by_key(attention.keys);
      run(product(real_queries(d_scores), scratch.factor(head.by_query(attention.queries)),
                  {head.by_key(gradients.keys), true}));
      run(product(transposed(d_scores), scratch.factor(head.by_key(attention.keys)),
                  {head.by_query(gradients.queries), true}));
    }
  });
}

}  // namespace heed::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
