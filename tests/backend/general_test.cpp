#include "backend/kernels.hpp"

namespace heed::testing {
namespace {

TEST_P(Kernels, MemoryStartsZeroedAndAlignedAndKeepsWhatIsUploaded) {
  constexpr size_t bytes = 6 * sizeof(float);
  Buffer memory = backend->allocate(bytes);
  const View view{memory, 0, 2, 3, 3};
  EXPECT_EQ(reinterpret_cast<uintptr_t>(memory) % 64, 0U);
  EXPECT_TRUE(close(view, Matrix(2, 3), 0));
  backend->discard(memory, bytes);
  for (const View& place : {view, blank(2, 3)}) {
    const std::vector<float> values{1, 2, 3, 4, 5, 6};
    std::vector<float> back(6);
    backend->upload(std::as_bytes(std::span(values)), place);
    backend->download(place, std::as_writable_bytes(std::span(back)));
    EXPECT_TRUE(close(place, Matrix(values).reshaped(3), 0));
    EXPECT_EQ(back, values);
  }
  backend->release(memory, bytes);
}

TEST_P(Kernels, FillAndAxpby) {
  for (const int cols : odd_widths) {
    for (const Layout layout : {Layout::strided, Layout::dense}) {
      const Matrix x = drawn(5, cols);
      const View y = blank(5, cols, layout);
      backend->axpby(2, holding(x, layout), 0, y);
      EXPECT_TRUE(close(y, 2 * x));
      backend->axpby(-1, holding(x, layout), 3, y);
      EXPECT_TRUE(close(y, 5 * x));
      backend->axpby(2, holding(x.row(0), layout), 1, y);
      EXPECT_TRUE(close(y, 5 * x + 2 * x.row(0)));
      backend->fill(y, 7);
      EXPECT_TRUE(close(y, Matrix(5, cols, 7.0), 0));
    }
  }
}

TEST_P(Kernels, MultiplyAndSum) {
  for (const int cols : odd_widths) {
    const Matrix x = drawn(19, cols);
    for (const bool accumulate : {false, true}) {
      const Matrix start = accumulate ? drawn(19, cols) : Matrix(19, cols);
      for (const Matrix& factor : {drawn(19, cols), drawn(19, 1)}) {
        const Target product = target(start, accumulate);
        backend->multiply(holding(x), holding(factor), product);
        EXPECT_TRUE(close(product.view, start + x * factor));
      }
      const Target row = target(start.row(0), accumulate);
      backend->sum_rows(holding(x), row);
      EXPECT_TRUE(close(row.view, start.row(0) + x.column_sums()));
    }
    const View column = blank(19, 1);
    backend->sum_columns(holding(x), column);
    EXPECT_TRUE(close(column, x.row_sums()));
  }
}

constexpr std::array all_functions{Activation::identity, Activation::relu,    Activation::gelu, Activation::swish,
                                   Activation::tanh,     Activation::sigmoid, Activation::exp};

TEST_P(Kernels, FunctionsAndTheirSlopes) {
  for (const Activation function : all_functions) {
    SCOPED_TRACE(static_cast<int>(function));
    const auto f = [&](const Matrix& x) { return plain::activation(function, x); };
    for (const int cols : odd_widths) {
      const Layout layout = cols == 3 ? Layout::dense : Layout::strided;
      const Matrix x = drawn(5, cols, 3);
      const Matrix weights = drawn(5, cols);
      const View y = blank(5, cols, layout);
      const View in_place = holding(x, layout);
      const View gradient = holding(weights, layout);
      backend->apply(function, in_place, y);
      backend->apply_backward(function, slope_needs_input(function) ? in_place : y, gradient);
      backend->apply(function, in_place, in_place);
      EXPECT_TRUE(close(y, f(x), 2e-6));
      EXPECT_TRUE(close(in_place, y, 0));
      EXPECT_TRUE(close(gradient, weights * (f(x + 1e-6) - f(x - 1e-6)) / 2e-6));
    }
  }
}

TEST_P(Kernels, FunctionsHoldFarFromZero) {
  const Matrix x(std::vector{-1e30F, -1e4F, -200.0F, -87.9F, -1e-20F, 0.0F, 1e-20F, 44.5F, 87.0F, 200.0F, 1e30F});
  for (const Activation function : all_functions) {
    const Matrix inputs = function == Activation::exp ? x.col_range(0, 9) : x;
    const View y = holding(inputs);
    backend->apply(function, y, y);
    EXPECT_TRUE(close(y, plain::activation(function, inputs))) << static_cast<int>(function);
  }
}

TEST_P(Kernels, GatherAndScatter) {
  const std::vector indices{3, -1, 0, 3, 4};
  const Matrix choice(5, 6, [&](int i, int j) { return indices[i] == j ? 1 : 0; });
  for (const int cols : odd_widths) {
    const Matrix table = drawn(6, cols);
    const Matrix rows = drawn(5, cols);
    const View gathered = blank(5, cols);
    const View sums = holding(table);
    backend->gather(holding(table), IndexView(indices), gathered);
    backend->scatter_add(holding(rows), IndexView(indices), sums);
    EXPECT_TRUE(close(gathered, matmul(choice, table), 0));
    EXPECT_TRUE(close(sums, table + matmul(choice.t(), rows)));
  }
}

TEST_P(Kernels, SumAndSquare) {
  for (const int count : {1, 2, 3}) {
    Matrix sum = 0;
    std::vector<View> parts;
    for (int i = 0; i < count; ++i) {
      parts.push_back(holding(drawn(67, 131), Layout::dense));
      sum = sum + parts.back();
    }
    double squared_norm = 7;
    backend->sum_and_square(parts, host_view(&squared_norm, 1, 1));
    EXPECT_TRUE(close(squared_norm, (sum * sum).sum()));
    EXPECT_TRUE(close(parts[0], sum));
  }
}

TEST_P(Kernels, NormalizeRowsLeavesARowOfZeros) {
  for (const int cols : odd_widths) {
    const Matrix x = drawn(4, cols);
    const View rows = holding(above(x, Matrix(1, cols)), Layout::dense);
    backend->normalize_rows(rows, 0.6F, 0);
    const Matrix lengths = (x * x).row_sums().map([](double sum) { return std::sqrt(sum); });
    EXPECT_TRUE(close(rows, above(0.6 * x / lengths, Matrix(1, cols))));
  }
}

TEST_P(Kernels, Adam) {
  const AdamStep step{0.5F, 0.9F, 0.98F, 0.1F, 0.3F, 0.4F, 0.95F};
  const auto some = [&] { return holding(drawn(7, 13), Layout::dense); };
  const View gradient = some();
  const View m = some();
  const View v = holding(plain::exp(drawn(7, 13)), Layout::dense);
  const View weights = some();
  const Matrix g = step.gradient_scale * Matrix(gradient);
  const Matrix next_m = step.beta1 * Matrix(m) + (1 - step.beta1) * g;
  const Matrix next_v = step.beta2 * Matrix(v) + (1 - step.beta2) * g * g;
  const Matrix root = next_v.map([&](double value) { return std::sqrt(value / step.v_correction); });
  const Matrix next_weights = step.keep * Matrix(weights) - step.rate * next_m / (root + step.epsilon);
  backend->adam(step, gradient, m, v, weights);
  EXPECT_TRUE(close(m, next_m));
  EXPECT_TRUE(close(v, next_v));
  EXPECT_TRUE(close(weights, next_weights));
}

}  // namespace
}  // namespace heed::testing
