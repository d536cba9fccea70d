#include "backend/kernels.hpp"

namespace heed::testing {
namespace {

struct OutputSize {
  int rows;
  int dim;
  int words;
  /// Of the bias. A large one moves the running maximum from block to block.
  double spread;
};

TEST_P(Kernels, OutputLoss) {
  for (const OutputSize size : {OutputSize{1, 1, 2, 1},
                                {5, 7, 31, 1},
                                {32, 32, 384, 1},
                                {19, 33, 601, 60},
                                {257, 5, 200, 1},
                                {531, 3, 11, 1},
                                {9, 270, 20, 1}}) {
    SCOPED_TRACE(::testing::Message() << size.rows << " rows");
    const Matrix hidden = drawn(size.rows, size.dim);
    const Matrix weights = drawn(size.words, size.dim, 2 / std::sqrt(size.dim));
    const Matrix bias = drawn(1, size.words, size.spread);
    std::vector<int> targets = drawn_indices(size.rows, size.words);
    targets.back() = size.words - 1;
    const float smoothing = size.rows == 5 ? 0 : 0.1F;
    const Matrix logits = matmul(hidden, weights.t()) + bias;
    const double expected = plain::cross_entropy(logits, targets, smoothing);

    const heed::OutputLoss loss{holding(hidden), holding(weights), holding(bias), IndexView(targets), smoothing};
    const OutputLossGradients d{blank(size.rows, size.dim), ones_like(weights), ones_like(bias)};
    const size_t floats = backend->output_loss_scratch_size(loss);
    double total = 0;
    backend->output_loss(loss, nullptr, scratch(floats), host_view(&total, 1, 1));
    EXPECT_TRUE(close(total, expected));
    backend->output_loss(loss, &d, scratch(floats), host_view(&total, 1, 1));
    EXPECT_TRUE(close(total / 2, expected));

    const Matrix one_hot(size.rows, size.words, [&](int i, int word) { return word == targets[i] ? 1 : 0; });
    const Matrix d_logits = plain::softmax(logits) - (1 - smoothing) * one_hot - double{smoothing} / size.words;
    EXPECT_TRUE(close(d.hidden, matmul(d_logits, weights), 5e-5));
    EXPECT_TRUE(close(added(d.weights), matmul(d_logits.t(), hidden), 5e-5));
    EXPECT_TRUE(close(added(d.bias), d_logits.column_sums(), 5e-5));
  }
}

TEST_P(Kernels, OutputLossInBfloat16) {
  if (!rounds_to_bfloat16()) GTEST_SKIP() << "this processor lacks the instruction";
  for (const OutputSize size : {OutputSize{1, 1, 2, 1}, {257, 5, 201, 1}, {9, 531, 20, 1}}) {
    SCOPED_TRACE(::testing::Message() << size.rows << " rows");
    const Matrix hidden = drawn(size.rows, size.dim);
    const Matrix weights = drawn(size.words, size.dim, 2 / std::sqrt(size.dim));
    const Matrix bias = drawn(1, size.words);
    const std::vector<int> targets = drawn_indices(size.rows, size.words);
    const heed::OutputLoss loss{holding(hidden), holding(weights), holding(bias), IndexView(targets), 0};
    const OutputLossGradients d{blank(size.rows, size.dim), ones_like(weights), ones_like(bias)};
    double total = 0;
    backend->output_loss(loss, &d, scratch(backend->output_loss_scratch_size(loss)), host_view(&total, 1, 1));

    const Matrix logits = matmul(in_bfloat16(hidden), in_bfloat16(weights).t()) + bias;
    EXPECT_TRUE(close(total, plain::cross_entropy(logits, targets, 0)));
    const Matrix one_hot(size.rows, size.words, [&](int i, int word) { return word == targets[i] ? 1 : 0; });
    const Matrix d_logits = plain::softmax(logits) - one_hot;
    EXPECT_TRUE(close(added(d.bias), d_logits.column_sums(), 5e-5));
    // The logits' gradient is rounded too, and its last bits may tip that either way.
    EXPECT_TRUE(close(d.hidden, matmul(in_bfloat16(d_logits), in_bfloat16(weights)), 2e-3));
    EXPECT_TRUE(close(added(d.weights), matmul(in_bfloat16(d_logits).t(), in_bfloat16(hidden)), 2e-3));
  }
}

void expect_likeliest(std::span<const int> best, const Matrix& found, const Matrix& log_probabilities) {
  std::vector<double> sorted = log_probabilities.values;
  std::partial_sort(sorted.begin(), sorted.begin() + std::ssize(best), sorted.end(), std::greater());
  for (size_t i = 0; i < best.size(); ++i) {
    ASSERT_TRUE(close(found.values[i], sorted[i])) << "rank " << i;
    ASSERT_TRUE(close(log_probabilities.values.at(best[i]), sorted[i])) << "rank " << i;
  }
}

TEST_P(Kernels, TopKAndWantedTokens) {
  const std::vector<std::pair<OutputSize, int>> cases{{{1, 3, 2, 1}, 2},     {{3, 9, 37, 1}, 37},
                                                      {{5, 32, 512, 1}, 0},  {{14, 21, 1301, 1}, 5},
                                                      {{2, 40, 777, 60}, 1}, {{7, 300, 259, 1}, 20}};
  for (const auto& [size, count] : cases) {
    for (const Precision precision : {Precision::float32, Precision::int8}) {
      SCOPED_TRACE(::testing::Message() << size.words << " words, precision " << static_cast<int>(precision));
      const View hidden = holding(drawn(size.rows, size.dim));
      const Packed weights = packed(drawn(size.dim, size.words, 2 / std::sqrt(size.dim)), precision);
      const View bias = holding(drawn(1, size.words, size.spread) - 20);
      const View logits = blank(size.rows, size.words);
      backend->gemm_packed(hidden, weights, {logits}, {bias});
      const Matrix expected = plain::log_softmax(logits);

      std::vector<int> best(static_cast<size_t>(size.rows) * count);
      std::vector<int> wanted = drawn_indices(count == 1 ? 0 : 3 * size.rows, size.words);
      if (wanted.size() > 1) wanted[1] = -1;
      const TopK out{host_view(best.data(), size.rows, count), blank(size.rows, count), IndexView(wanted),
                     blank(size.rows, 3)};
      backend->top_k(hidden, weights, bias, out);
      for (int i = 0; i < size.rows; ++i) {
        expect_likeliest(std::span(best).subspan(static_cast<size_t>(i) * count, count),
                         out.log_probabilities.row_range(i, 1), expected.row(i));
        for (int j = 0; j < out.wanted_a_row(); ++j) {
          if (wanted[3 * i + j] < 0) continue;
          EXPECT_TRUE(
              close(out.wanted_log_probabilities.row_range(i, 1).col_range(j, 1), expected(i, wanted[3 * i + j])));
        }
      }
    }
  }
}

TEST_P(Kernels, TopKPutsTheFirstOfEqualsFirst) {
  Matrix bias(1, 1000);
  bias(0, 300) = bias(0, 999) = 1;
  std::array<int, 4> best{};
  backend->top_k(holding(Matrix(1, 64)), packed(Matrix(64, 1000), Precision::float32), holding(bias),
                 {host_view(best.data(), 1, 4), blank(1, 4)});
  EXPECT_EQ(best, (std::array{300, 999, 0, 1}));
}

}  // namespace
}  // namespace heed::testing
