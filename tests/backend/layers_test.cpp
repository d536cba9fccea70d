#include <numeric>

#include "backend/kernels.hpp"

namespace heed::testing {
namespace {

/// The factor for each element: 0, or 1 / (1 - rate).
Matrix factors_of(Backend& backend, const DropoutMask& mask, int cols) {
  std::vector<float> floats(mask.row_keys.size() * cols, 1);
  const View view = host_view(floats.data(), static_cast<int>(mask.row_keys.size()), cols);
  backend.dropout(view, mask, view);
  return view;
}

TEST_P(Kernels, DropoutIsFairAndUncorrelated) {
  constexpr int side = 200;
  std::vector<int> keys(side);
  std::iota(keys.begin(), keys.end(), 0);
  for (const float rate : {0.1F, 0.5F}) {
    // With mean 0 and variance 1, a sum of n elements, or of n products, has the deviation sqrt(n).
    const auto noise = [&](uint64_t key) {
      const Matrix factors = factors_of(*backend, {rate, key, IndexView(keys)}, side);
      EXPECT_TRUE(close(factors * (factors - 1 / (1 - rate)), Matrix(side, side)));
      return (factors - 1) * std::sqrt((1 - rate) / rate);
    };
    const Matrix x = noise(1);
    EXPECT_NEAR(x.sum(), 0, 4 * side);
    EXPECT_NEAR((x * noise(2)).sum(), 0, 4 * side);
    for (const Matrix& lines : {x, x.t()}) {
      EXPECT_NEAR(lines.row_sums().norm() / side, 1, 0.2) << "some rows or columns lose more than their share";
      for (const int lag : {1, 2, 8, 16, 32}) {
        EXPECT_NEAR((lines.row_range(0, side - lag) * lines.row_range(lag, side - lag)).sum(), 0, 4 * side) << lag;
      }
    }
  }
}

TEST_P(Kernels, DropoutDependsOnKeysAndColumnAloneOnEveryInstructionSet) {
  const std::vector keys{7, -3, 1 << 30, 0};
  const Matrix factors = factors_of(*reference_device().make_backend(1), {0.3F, 9, IndexView(keys)}, 100);
  for (const int cols : odd_widths) {
    const Matrix x = drawn(3, cols);
    const View y = blank(3, cols);
    backend->dropout(holding(x), {0.3F, 9, IndexView(std::vector{0, 7, -3})}, y);
    EXPECT_TRUE(close(y, x * factors.rows_at(std::vector{3, 0, 1}).col_range(0, cols)));
  }
}

TEST_P(Kernels, ResidualNorm) {
  constexpr int rows = 37;
  const std::vector<int> keys = drawn_indices(rows, 1000);
  for (const int cols : odd_widths) {
    for (const bool full : {false, true}) {
      SCOPED_TRACE(::testing::Message() << cols << (full ? " columns, with a residual and dropout" : " columns"));
      const DropoutMask mask{full ? 0.25F : 0, 5, IndexView(keys)};
      const Matrix factors = factors_of(*backend, mask, cols);
      Matrix residual = full ? drawn(rows, cols) + 3 : Matrix(rows, cols);
      Matrix branch = drawn(rows, cols);
      Matrix gain = drawn(1, cols);
      Matrix bias = drawn(1, cols);
      const auto sum = [&] { return residual + factors * branch; };
      const auto normed = [&] { return plain::layer_norm(sum(), gain, bias, 0.01F); };

      const heed::ResidualNorm norm{mask,  holding(gain),     holding(bias),
                                    0.01F, blank(rows, cols), blank(rows, 2, Layout::dense)};
      const View out = blank(rows, cols);
      backend->residual_norm(full ? holding(residual) : View{}, holding(branch), norm, out);
      EXPECT_TRUE(close(norm.sum, sum()));
      EXPECT_TRUE(close(out, normed()));

      const Matrix d_normed = drawn(rows, cols);
      const Matrix d_sum = full ? drawn(rows, cols) : Matrix(rows, cols);
      const View reused = holding(d_normed);
      const ResidualNormGradients d{reused, target(d_sum, full), full ? reused : blank(rows, cols), ones_like(gain),
                                    ones_like(bias)};
      backend->residual_norm_backward(norm, d);
      const auto loss = [&] { return (normed() * d_normed + sum() * d_sum).sum(); };
      EXPECT_TRUE(is_gradient(d.sum.view, residual, loss));
      EXPECT_TRUE(is_gradient(d.branch, branch, loss));
      EXPECT_TRUE(is_gradient(added(d.gain), gain, loss));
      EXPECT_TRUE(is_gradient(added(d.bias), bias, loss));
    }
  }
}

TEST_P(Kernels, Cells) {
  for (const int cols : odd_widths) {
    for (const bool is_lstm : {false, true}) {
      SCOPED_TRACE(::testing::Message() << (is_lstm ? "LSTM " : "GRU ") << cols);
      const int gates = cols * (is_lstm ? 4 : 3);
      Matrix input = drawn(5, gates, 2);
      Matrix state = drawn(5, gates);
      Matrix previous = drawn(5, cols);
      const auto next = [&] {
        return is_lstm ? plain::lstm(input, state, previous) : plain::State{plain::gru(input, state, previous), 0};
      };
      const CellStep step{holding(input), holding(state), holding(previous)};
      const CellStep d{blank(5, gates), blank(5, gates), blank(5, cols)};
      const View output = blank(5, cols);
      const Matrix d_output = drawn(5, cols);
      const Matrix d_memory = drawn(5, cols);
      if (is_lstm) {
        const View memory = blank(5, cols);
        backend->lstm(step, output, memory);
        backend->lstm_backward(step, holding(d_output), holding(d_memory), d);
        EXPECT_TRUE(close(memory, next().memory));
      } else {
        backend->gru(step, output);
        backend->gru_backward(step, holding(d_output), d);
      }
      EXPECT_TRUE(close(output, next().output));
      const auto loss = [&] { return (next().output * d_output + next().memory * d_memory).sum(); };
      EXPECT_TRUE(is_gradient(d.input_gates, input, loss));
      EXPECT_TRUE(is_gradient(d.state_gates, state, loss));
      EXPECT_TRUE(is_gradient(d.previous, previous, loss));
    }
  }
}

}  // namespace
}  // namespace heed::testing
