#include <fmt/format.h>

#include "backend/kernels.hpp"

namespace heed::testing {

std::vector<const Device*> host_devices() {
  std::vector<const Device*> devices = all_devices();
  std::erase_if(devices, [](const Device* device) { return !device->make_backend(1)->shares_host_memory(); });
  return devices;
}

INSTANTIATE_TEST_SUITE_P(, Kernels, ::testing::Combine(::testing::ValuesIn(host_devices()), ::testing::Values(1, 2)),
                         [](const auto& each) { return test_name(*get<0>(each.param), get<1>(each.param)); });

namespace {

struct ProductSize {
  int rows;
  int depth;
  int cols;
};

/// Every short tile, then sizes past the blocks of depth, of rows and of columns: singly, and with several strips.
std::vector<ProductSize> product_sizes() {
  std::vector<ProductSize> sizes{{1, 1, 1}, {12, 64, 128}, {7, 257, 33}, {15, 601, 70}, {1543, 5, 19}, {25, 30, 531}};
  sizes.push_back({101, 259, 277});
  for (int rows = 1; rows <= 14; ++rows) sizes.push_back({rows, 2 + rows, 5 * rows});
  return sizes;
}

struct Finish {
  bool accumulate;
  bool bias;
  bool relu;

  Epilogue epilogue(const View& row) const { return {bias ? row : View{}, relu}; }
  Matrix of(const Matrix& product, const Matrix& start, const Matrix& row) const {
    const Matrix sum = product + (accumulate ? start : 0) + (bias ? row : 0);
    return relu ? plain::activation(Activation::relu, sum) : sum;
  }
};
constexpr std::array finishes{Finish{false, false, false}, Finish{true, false, false}, Finish{false, true, true},
                              Finish{true, true, false}};

class ProductCase {
 public:
  ProductCase(Random& random, const ProductSize& size)
      : a(random_matrix(random, size.rows, size.depth)),
        b(random_matrix(random, size.depth, size.cols, 1 / std::sqrt(size.depth))),
        start(random_matrix(random, size.rows, size.cols)),
        bias(random_matrix(random, 1, size.cols)),
        product(matmul(a, b)),
        trace_(__FILE__, __LINE__, fmt::format("{} x {} x {}", size.rows, size.depth, size.cols)) {}

  Matrix a, b, start, bias, product;

 private:
  ::testing::ScopedTrace trace_;
};

TEST_P(Kernels, GemmInEveryOrder) {
  for (const ProductSize& size : product_sizes()) {
    const ProductCase c(random, size);
    for (int order = 0; order < 4; ++order) {
      const Finish& finish = finishes[(order + size.rows) % finishes.size()];
      const Target out = target(c.start, finish.accumulate);
      backend->gemm(operand(c.a, order / 2 == 1), operand(c.b, order % 2 == 1), out, finish.epilogue(holding(c.bias)));
      EXPECT_TRUE(close(out.view, finish.of(c.product, c.start, c.bias))) << "order " << order;
    }
  }
}

TEST_P(Kernels, GemmInBfloat16RoundsItsFactorsAndNotItsSums) {
  const bool rounds = rounds_to_bfloat16();
  for (const ProductSize& size : product_sizes()) {
    const ProductCase c(random, size);
    const Matrix product = rounds ? matmul(in_bfloat16(c.a), in_bfloat16(c.b)) : c.product;
    for (int order = 0; order < 4; ++order) {
      const Finish& finish = finishes[(order + size.rows) % finishes.size()];
      const Target out = target(c.start, finish.accumulate);
      backend->gemm(operand(c.a, order / 2 == 1), operand(c.b, order % 2 == 1), out, finish.epilogue(holding(c.bias)));
      EXPECT_TRUE(close(out.view, finish.of(product, c.start, c.bias))) << "order " << order;
    }
  }
}

TEST_P(Kernels, Bfloat16TiesGoToEvenAndNanStays) {
  if (!rounds_to_bfloat16()) GTEST_SKIP() << "this processor lacks the instruction";
  const std::array<double, 4> values{257, 259, -257.5, not_a_number};
  const Matrix column(4, 1, [&](int i, int /*j*/) { return values.at(i); });
  const View out = blank(4, 1);
  backend->gemm({holding(column)}, {holding(Matrix(1, 1, 1.0))}, {out}, {});
  EXPECT_EQ(*row_of(out, 0), 256);
  EXPECT_EQ(*row_of(out, 1), 260);
  EXPECT_EQ(*row_of(out, 2), -258);
  EXPECT_TRUE(std::isnan(*row_of(out, 3)));

  backend->set_precision(Precision::float32);
  backend->gemm({holding(column)}, {holding(Matrix(1, 1, 1.0))}, {out}, {});
  EXPECT_EQ(*row_of(out, 0), 257);
}

TEST_P(Kernels, PackedGemm) {
  for (const ProductSize& size : product_sizes()) {
    const ProductCase c(random, size);
    const View a = holding(c.a);
    const std::array b{packed(c.b, Precision::float32, false), packed(c.b, Precision::float32, true)};
    for (size_t i = 0; i < finishes.size(); ++i) {
      const Target out = target(c.start, finishes[i].accumulate);
      backend->gemm_packed(a, b[i % 2], out, finishes[i].epilogue(holding(c.bias)));
      EXPECT_TRUE(close(out.view, finishes[i].of(c.product, c.start, c.bias))) << "finish " << i;
    }
  }
}

/// Each factor is off by at most half a step: a 127th of a row's range, or of a column's largest weight.
Matrix quantisation_bound(const Matrix& a, const Matrix& b) {
  const auto size = [](double value) { return std::abs(value); };
  const Matrix a_error(a.rows, 1, [&](int i, int /*col*/) {
    const auto [low, high] = std::ranges::minmax(beside(a.row(i), 0).values);
    return (high - low) / 254;
  });
  const Matrix b_error(1, b.cols,
                       [&](int /*row*/, int j) { return std::ranges::max(b.col_range(j, 1).map(size).values) / 254; });
  return a.map(size).row_sums() * b_error + a_error * (b.map(size).column_sums() + b.rows * b_error) + 1e-5;
}

TEST_P(Kernels, Int8GemmIsWithinItsQuantisationError) {
  for (const ProductSize& size : product_sizes()) {
    const ProductCase c(random, size);
    const Matrix bound = quantisation_bound(c.a, c.b);
    const View a = holding(c.a);
    const std::array b{packed(c.b, Precision::int8, false), packed(c.b, Precision::int8, true)};
    for (size_t i = 0; i < finishes.size(); ++i) {
      const Target out = target(c.start, finishes[i].accumulate);
      backend->gemm_packed(a, b[i % 2], out, finishes[i].epilogue(holding(c.bias)));
      const Matrix error = out.view - finishes[i].of(c.product, c.start, c.bias);
      EXPECT_TRUE(close(error / bound, Matrix(size.rows, size.cols), 1)) << "finish " << i;
      // The bound is loose for long sums, whose errors should mostly cancel.
      EXPECT_LT(error.norm(), 0.025 * c.product.norm()) << "finish " << i;
    }
  }
}

TEST_P(Kernels, Int8GemmDoesNotSaturate) {
  // Whole rows and columns at the ends of their ranges, and of zeros.
  constexpr std::array levels{1e3, -1e3, 1.0, -1.0, 0.0};
  const Matrix a(5, 1030, [&](int i, int k) { return k == 0 ? -levels[i] : levels[i]; });
  const Matrix b(1030, 5, [&](int /*row*/, int j) { return levels[j]; });
  const View out = blank(5, 5);
  backend->gemm_packed(holding(a), packed(b, Precision::int8), {out}, {});
  EXPECT_TRUE(close(out, matmul(a, b), 1e-3));
}

TEST_P(Kernels, APackedProductsRowIgnoresTheOtherRows) {
  const Matrix a = drawn(13, 77) * Matrix(13, 1, [](int i, int /*col*/) { return std::pow(10, i % 4); });
  for (const Precision precision : {Precision::float32, Precision::int8}) {
    const Packed b = packed(drawn(77, 131), precision);
    const View together = blank(a.rows, b.cols);
    const View alone = blank(a.rows, b.cols);
    backend->gemm_packed(holding(a), b, {together}, {});
    for (int i = 0; i < a.rows; ++i) backend->gemm_packed(holding(a.row(i)), b, {alone.row_range(i, 1)}, {});
    // Eigen sums a lone row in another order.
    const bool exact = get<0>(GetParam()) != &reference_device();
    const Matrix sizes = (a * a).row_sums().map([](double sum) { return std::sqrt(sum); });
    EXPECT_TRUE(close(alone / sizes, together / sizes, exact ? 0 : 1e-5));
  }
}

TEST_P(Kernels, GatherFromAPackedTable) {
  const Matrix table = drawn(150, 21);
  const std::vector ids{149, 0, -1, 64, 31, 31, 32};
  for (const auto& [precision, tolerance] : {std::pair(Precision::float32, 0.0), std::pair(Precision::int8, 0.02)}) {
    const View out = blank(7, 21);
    backend->gather_packed(packed(table.t(), precision), IndexView(ids), out);
    EXPECT_TRUE(close(out, table.rows_at(ids), tolerance));
  }
}

}  // namespace
}  // namespace heed::testing
