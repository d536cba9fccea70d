// This file has the output layer with its loss and gradients.
//
// Logits are held as [vocabulary, tokens], for a few hundred tokens at a time. That way the softmax needs no sum across
// lanes, and the large matrices, the weights and their gradient, are only ever left factors, which need no packing.
// Each block of the vocabulary is exponentiated while it is in cache, against the largest logit so far; the second
// pass corrects for that as it forms the gradient.
#include "backend/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/output_loss.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/kernels-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace heed::HWY_NAMESPACE {
namespace {

constexpr int most_tokens = 256;
constexpr int block_words = 192;

/// Returns the number of tokens in one pass. The passes get even shares, in whole vectors.
int tokens_at_once(int rows) { return round_up(ceil_div(rows, ceil_div(rows, most_tokens)), 16); }

/// Returns a stride that is no multiple of a large power of two, whose rows would crowd into a few cache sets.
int spread(int cols) { return round_up(cols, 32) + 16; }

class LossPass {
 public:
  static size_t floats(const OutputLoss& loss) {
    const int tokens = tokens_at_once(loss.hidden.rows);
    const int words = loss.weights.rows;
    const size_t rows = words + block_words + ceil_div(words, block_words) + 2 * loss.hidden.cols + 3;
    return rows * spread(tokens) + size_t{1} * tokens * spread(loss.hidden.cols);
  }

  /// This pass is for the tokens [first, first + count).
  LossPass(const OutputLoss& loss, int first, int count, float* scratch, int threads, bool rounds)
      : loss_(&loss),
        hidden_(loss.hidden.row_range(first, count)),
        targets_(loss.targets.subspan(first, count)),
        threads_(threads),
        rounds_(rounds) {
    const auto take = [&](int rows, int cols) {
      const View taken = host_view(scratch, rows, round_up(cols, lanes), spread(cols));
      scratch += ptrdiff_t{rows} * taken.stride;
      return taken;
    };
    const int words = loss.weights.rows;
    hidden_columns_ = take(hidden_.cols, count);
    d_hidden_columns_ = take(hidden_.cols, count);
    hidden_rows_ = take(count, hidden_.cols);
    exponentials_ = take(words, count);
    d_logits_ = take(block_words, count);
    block_tops_ = take(ceil_div(words, block_words), count);
    top_ = data_of(take(1, count));
    sum_ = data_of(take(1, count));
    logit_sum_ = data_of(take(1, count));
  }

  double forward() {
    const int width = exponentials_.cols;
    std::fill_n(top_, width, lowest);
    std::fill_n(sum_, width, 0.0F);
    std::fill_n(logit_sum_, width, 0.0F);
    transpose_padded(hidden_, data_of(hidden_columns_), hidden_columns_.stride);

    double target_logits = 0;
    each_block([&](int first, int words) HEED_SIMD {
      const View logits = block_of(exponentials_, first);
      run_on_threads({block_of(loss_->weights, first)}, hidden_columns_, {logits},
                     block_of(loss_->weights, first + words), block_of(exponentials_, first + words));
      each_target(first, words, [&](int word, int token) {
        target_logits += row_of(logits, word)[token] + data_of(loss_->bias)[first + word];
      });
      exponentiate(first, logits);
    });

    // The loss is -sum q log p, where q is the smoothed target.
    const double smoothing = loss_->smoothing;
    double total = -(1 - smoothing) * target_logits;
    for (int token = 0; token < hidden_.rows; ++token) {
      total += top_[token] + std::log(sum_[token]) - smoothing * logit_sum_[token] / loss_->weights.rows;
    }
    return total;
  }

  void backward(const OutputLossGradients& gradients, const View& d_hidden) {
    copy_padded(hidden_, data_of(hidden_rows_), hidden_rows_.stride);
    each_block([&](int first, int words) HEED_SIMD {
      const View d_logits = d_logits_.row_range(0, words);
      form_gradient(first, d_logits, data_of(gradients.bias) + first);
      each_target(first, words, [&](int word, int token) {
        row_of(d_logits, word)[token] -= 1 - loss_->smoothing;
        data_of(gradients.bias)[first + word] -= 1 - loss_->smoothing;
      });
      const int fixed_words = loss_->weights.rows - gradients.weights.rows;
      const int skipped = std::clamp(fixed_words - first, 0, words);
      const View d_weights =
          skipped < words ? gradients.weights.row_range(first + skipped - fixed_words, words - skipped) : View{};
      run_on_threads(transposed(block_of(loss_->weights, first)), d_logits, {d_hidden_columns_, first > 0},
                     d_weights ? d_weights : block_of(loss_->weights, first + words), {});
      if (!d_weights) return;
      run_on_threads({d_logits.block(skipped, d_weights.rows, 0, hidden_.rows)}, hidden_rows_, {d_weights, true},
                     block_of(exponentials_, first + words), block_of(loss_->weights, first + words));
    });
    transpose_padded(d_hidden_columns_.col_range(0, hidden_.rows), data_of(hidden_rows_), hidden_rows_.stride);
    for (int i = 0; i < hidden_.rows; ++i) std::copy_n(row_of(hidden_rows_, i), hidden_.cols, row_of(d_hidden, i));
  }

 private:
  template <typename Body>
  HWY_INLINE void each_block(const Body& body) const {
    const int words = loss_->weights.rows;
    for (int first = 0; first < words; first += block_words) body(first, std::min(block_words, words - first));
  }

  /// Calls body(word within the block, token) for the tokens whose target is in the block.
  template <typename Body>
  void each_target(int first, int words, const Body& body) const {
    for (int token = 0; token < hidden_.rows; ++token) {
      const int word = targets_[token] - first;
      if (static_cast<unsigned>(word) < static_cast<unsigned>(words)) body(word, token);
    }
  }

  /// The result is empty past the last word.
  static View block_of(const View& by_word, int first) {
    return first < by_word.rows ? by_word.row_range(first, std::min(block_words, by_word.rows - first)) : View{};
  }

  void run_on_threads(const Operand& a, const View& b, const Target& c, const View& soon, const View& also_soon) const {
    const int tiles = ceil_div(c.view.rows, tile_rows);
    const double flops = 2.0 * static_cast<double>(c.view.size()) * a.cols();
    in_parts(part_count(threads_, tiles, flops), tiles, [&](int /*part*/, int begin, int end) {
      const int first = begin * tile_rows;
      const int rows = std::min(end * tile_rows, c.view.rows) - first;
      const Operand a_rows{part_of(a, first, rows, 0, a.cols()), a.transposed};
      const Target c_rows{c.view.row_range(first, rows), c.accumulate};
      if (rounds_) return run_in_bfloat16(a_rows, {b}, c_rows, nullptr, false, soon);
      Product part = product(a_rows, b, c_rows);
      part.soon = {soon, also_soon};
      run(part);
    });
  }

  /// Works in place, on a vector of tokens at a time, whose logits the first loop brings into the nearest cache.
  void exponentiate(int first, const View logits) {
    const float* bias = data_of(loss_->bias) + first;
    for (int token = 0; token < logits.cols; token += lanes) {
      const Vec old_top = load(top_ + token);
      Vec top = old_top;
      Vec total = zeros();
      for (int word = 0; word < logits.rows; ++word) {
        const Vec logit = load(row_of(logits, word) + token) + splat(bias[word]);
        top = hn::Max(top, logit);
        total += logit;
      }
      Vec sum = zeros();
      for (int word = 0; word < logits.rows; ++word) {
        float* at = row_of(logits, word) + token;
        const Vec exponential = exp_bounded(load(at) + splat(bias[word]) - top);
        store(exponential, at);
        sum += exponential;
      }
      store(hn::MulAdd(load(sum_ + token), exp_bounded(old_top - top), sum), sum_ + token);
      store(load(logit_sum_ + token) + total, logit_sum_ + token);
      store(top, row_of(block_tops_, first / block_words) + token);
      store(top, top_ + token);
    }
  }

  /// The gradient is p - smoothing / vocabulary, and zero in the lanes past the last token.
  void form_gradient(int first, const View d_logits, float* d_bias) const {
    alignas(64) float factor[most_tokens];
    alignas(64) float floor[most_tokens];
    const float* top = row_of(block_tops_, first / block_words);
    const float uniform = loss_->smoothing / static_cast<float>(loss_->weights.rows);
    each_chunk(hidden_.rows, [&](Chunk at) HEED_SIMD {
      store(at.only(exp_bounded(at.load(top) - at.load(top_)) / load(sum_ + at.at)), factor + at.at);
      store(at.only(splat(uniform)), floor + at.at);
    });
    const View exponentials = exponentials_.row_range(first, d_logits.rows);
    each_chunk(d_logits.rows, [&](Chunk words) HEED_SIMD {
      Vec sums[lanes];
      for (int i = 0; i < words.count; ++i) {
        const float* from = row_of(exponentials, words.at + i);
        float* to = row_of(d_logits, words.at + i);
        Vec sum = zeros();
        for (int token = 0; token < d_logits.cols; token += lanes) {
          const Vec d = hn::MulSub(load(from + token), load(factor + token), load(floor + token));
          store(d, to + token);
          sum += d;
        }
        sums[i] = sum;
      }
      for (int i = words.count; i < lanes; ++i) sums[i] = zeros();
      words.add_to(sums_of(sums), d_bias);
    });
  }

  const OutputLoss* loss_;
  View hidden_;
  std::span<const int> targets_;
  int threads_;
  bool rounds_;
  View hidden_columns_;
  View d_hidden_columns_;
  View hidden_rows_;
  View exponentials_;
  /// This holds the gradient of one block's logits.
  View d_logits_;
  View block_tops_;
  // These hold each token's largest logit, its sum of e^(logit - top), and the sum of its logits.
  float* top_;
  float* sum_;
  float* logit_sum_;
};

}  // namespace

size_t CpuBackend::output_loss_scratch_size(const OutputLoss& loss) { return LossPass::floats(loss); }

void CpuBackend::output_loss(const OutputLoss& loss, const OutputLossGradients* gradients, const View& scratch,
                             const View& total) {
  const int rows = loss.hidden.rows;
  const int step = tokens_at_once(rows);
  double sum = 0;
  for (int first = 0; first < rows; first += step) {
    const int count = std::min(step, rows - first);
    LossPass pass(loss, first, count, data_of(scratch), threads(), rounds_);
    sum += pass.forward();
    if (gradients != nullptr) pass.backward(*gradients, gradients->hidden.row_range(first, count));
  }
  *data_of<double>(total) += sum;
}

}  // namespace heed::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
