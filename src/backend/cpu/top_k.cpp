// This is the output layer for decoding. Each block of logits is searched and summed in cache, and then dropped.
#include "backend/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/top_k.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/kernels-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace heed::HWY_NAMESPACE {
namespace {

constexpr int block_words = 256;

/// Holds what one thread has learnt of each row, from its share of the vocabulary.
class RowFindings {
 public:
  static size_t floats(int rows, int count) {
    return size_t{1} * rows * (block_words + 2 * lanes + round_up(2 * count, 16));
  }

  RowFindings(float* memory, int rows, int count)
      : count_(count),
        state_(host_view(memory, rows, 2 * lanes + round_up(2 * count, 16))),
        logits_(memory + state_.size()) {}

  View logits(int words) const { return host_view(logits_, state_.rows, words, block_words); }
  // These hold each lane's largest logit, and its sum of e^(logit - largest).
  float* tops(int row) const { return row_of(state_, row); }
  float* sums(int row) const { return row_of(state_, row) + lanes; }
  /// These are in falling order, and hold logits until the end.
  std::span<TokenScore> best(int row) const {
    return {reinterpret_cast<TokenScore*>(sums(row) + lanes), static_cast<size_t>(count_)};
  }

  void clear() const {
    for (int row = 0; row < state_.rows; ++row) {
      store(splat(lowest), tops(row));
      store(zeros(), sums(row));
      std::uninitialized_fill_n(best(row).data(), count_, TokenScore{0, lowest});
    }
  }

 private:
  int count_;
  View state_;
  float* logits_;
};

/// Returns a value that `count` of the logits reach, given the largest in each lane. It spares most comparisons in the
/// first block.
HWY_INLINE float sure_floor(Vec largest, int count) {
  if (count > lanes) return lowest;
  float values[lanes];
  store(largest, values);
  float floor = lowest;
  for (const float value : values) {
    const bool reached = static_cast<int>(hn::CountTrue(Floats(), largest >= splat(value))) >= count;
    floor = std::max(floor, reached ? value : lowest);
  }
  return floor;
}

HWY_INLINE void keep_best(const float* logits, int words, int first, Vec largest, std::span<TokenScore> best) {
  float floor = best.back().log_probability;
  if (floor == lowest) floor = sure_floor(largest, static_cast<int>(best.size()));
  if (hn::AllFalse(Floats(), largest >= splat(floor))) return;
  each_chunk(words, [&](Chunk at) HEED_SIMD {
    uint64_t reaching = 0;
    hn::StoreMaskBits(Floats(), at.load(logits) >= splat(floor), reinterpret_cast<uint8_t*>(&reaching));
    for (reaching &= (1U << at.count) - 1; reaching != 0; reaching &= reaching - 1) {
      const int word = at.at + __builtin_ctzll(reaching);
      keep_if_better(best, {first + word, logits[word]});
    }
  });
}

HWY_INLINE Vec largest_of(const float* values, int count) {
  Vec largest = splat(lowest);
  each_chunk(count, [&](Chunk at) HEED_SIMD { largest = hn::Max(largest, at.only(at.load(values), lowest)); });
  return largest;
}

void scan_block(const View logits, int first, const RowFindings& findings, const TopK& out) {
  const std::span<const int> barred(std::lower_bound(out.barred.begin(), out.barred.end(), first),
                                    std::lower_bound(out.barred.begin(), out.barred.end(), first + logits.cols));
  for (int row = 0; row < logits.rows; ++row) {
    float* values = row_of(logits, row);
    const Vec largest = largest_of(values, logits.cols);
    const Vec old_top = load(findings.tops(row));
    const Vec top = hn::Max(old_top, largest);
    Vec sum = load(findings.sums(row)) * exp_bounded(old_top - top);
    each_chunk(logits.cols, [&](Chunk at) HEED_SIMD { sum += at.only(exp_bounded(at.load(values) - top)); });
    store(top, findings.tops(row));
    store(sum, findings.sums(row));

    for (int i = 0; i < out.wanted_a_row(); ++i) {
      const int word = out.wanted[row * out.wanted_a_row() + i] - first;
      if (word >= 0 && word < logits.cols) row_of(out.wanted_log_probabilities, row)[i] = values[word];
    }
    if (out.k() == 0) continue;
    for (const int token : barred) values[token - first] = lowest;
    keep_best(values, logits.cols, first, barred.empty() ? largest : largest_of(values, logits.cols),
              findings.best(row));
  }
}

}  // namespace

void CpuBackend::top_k(const View& hidden, const Packed& weights, const View& bias, const TopK& out) {
  const LeftFactor left = left_factor(hidden, weights);
  const int blocks = ceil_div(weights.cols, block_words);
  const int parts =
      part_count(threads(), blocks, 2.0 * std::max(hidden.rows, tile_rows) * weights.depth * weights.cols);
  const size_t part_floats = RowFindings::floats(hidden.rows, out.k());
  float* memory = temporary(parts * part_floats);
  const auto findings_of = [&](int part) { return RowFindings(memory + part * part_floats, hidden.rows, out.k()); };

  in_parts(parts, blocks, [&](int part, int begin, int end) {
    const RowFindings findings = findings_of(part);
    findings.clear();
    for (int first = begin * block_words; first < end * block_words; first += block_words) {
      const View logits = findings.logits(std::min(block_words, weights.cols - first));
      multiply_columns(left, weights, first, {logits}, data_of(bias) + first, false);
      scan_block(logits, first, findings, out);
    }
  });

  for (int row = 0; row < hidden.rows; ++row) {
    float top = lowest;
    for (int part = 0; part < parts; ++part) top = std::max(top, max_of(load(findings_of(part).tops(row))));
    float sum = 0;
    const std::span<TokenScore> best = findings_of(0).best(row);
    for (int part = 0; part < parts; ++part) {
      const RowFindings findings = findings_of(part);
      sum += sum_of(load(findings.sums(row)) * exp_bounded(load(findings.tops(row)) - splat(top)));
      if (part == 0) continue;
      for (const TokenScore& entry : findings.best(row)) keep_if_better(best, entry);
    }
    const float normaliser = top + std::log(sum);
    for (int i = 0; i < out.k(); ++i) {
      row_of<int>(out.tokens, row)[i] = best[i].token;
      row_of(out.log_probabilities, row)[i] =
          best[i].log_probability > lowest ? best[i].log_probability - normaliser : NAN;
    }
    for (int i = 0; i < out.wanted_a_row(); ++i) {
      if (out.wanted[row * out.wanted_a_row() + i] >= 0) row_of(out.wanted_log_probabilities, row)[i] -= normaliser;
    }
  }
}

}  // namespace heed::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
