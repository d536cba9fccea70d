#pragma once

#include <algorithm>
#include <cmath>
#include <deque>
#include <limits>
#include <string>
#include <tuple>

#include "support/devices.hpp"
#include "support/formulas.hpp"
#include "tensor/host_view.hpp"

namespace heed::testing {

/// Runs a test against the formulas on each device that shares the host's memory, with one thread and with two. Its
/// views are unaligned and lie among NaNs, which spoil a result that reads them, and must all be there at the end.
class Kernels : public ::testing::TestWithParam<std::tuple<const Device*, int>> {
 protected:
  enum class Layout { strided, dense };

  /// Holds NaN.
  View blank(int rows, int cols, Layout layout = Layout::strided) {
    constexpr int margin = 67;
    const int stride = layout == Layout::dense ? cols : cols + 3;
    Frame& frame = frames_.emplace_back();
    frame.floats.assign(size_t{1} * rows * stride + margin + margin, not_a_number);
    frame.view = host_view(frame.floats.data() + margin, rows, cols, stride);
    return frame.view;
  }
  View holding(const Matrix& values, Layout layout = Layout::strided) {
    const View view = blank(values.rows, values.cols, layout);
    values.write_to(view);
    return view;
  }
  Matrix drawn(int rows, int cols, double spread = 1) { return random_matrix(random, rows, cols, spread); }
  /// For a kernel to add to, or else to overwrite.
  Target target(const Matrix& start, bool accumulate) {
    return {accumulate ? holding(start) : blank(start.rows, start.cols), accumulate};
  }
  /// For a kernel that adds: see added().
  View ones_like(const Matrix& shape) { return holding(Matrix(shape.rows, shape.cols, 1.0)); }
  static Matrix added(const View& view) { return Matrix(view) - 1; }
  /// Aligned, as the pool's memory is.
  View scratch(size_t floats) {
    constexpr int line = 16;
    const View room = blank(1, static_cast<int>(floats) + line);
    float* start = data_of(room) + line - reinterpret_cast<uintptr_t>(data_of(room)) / sizeof(float) % line;
    frames_.back().view = host_view(start, 1, static_cast<int>(floats));
    return frames_.back().view;
  }
  std::vector<int> drawn_indices(int count, int bound) {
    std::vector<int> indices(count);
    for (int& index : indices) index = static_cast<int>(random.below(bound));
    return indices;
  }
  Operand operand(const Matrix& values, bool transpose) {
    return {holding(transpose ? values.t() : values), transpose};
  }
  Packed packed(const Matrix& b, Precision precision, bool transpose = true) {
    const Packed result{scratch(backend->packed_size(b.rows, b.cols, precision)), b.rows, b.cols, precision};
    backend->pack(operand(b, transpose), result, 0);
    return result;
  }

  /// Sets the back end to bfloat16, and tells whether it follows. AVX2 and SSE4 imitate the instruction.
  bool rounds_to_bfloat16() {
    const Device& device = *std::get<0>(GetParam());
    backend->set_precision(Precision::bfloat16);
    return device.trains_in(Precision::bfloat16) || device.name().starts_with("avx2") || device.name() == "sse4";
  }
  /// A bfloat16 has 8 significant bits, and a tie goes to the even one.
  static Matrix in_bfloat16(const Matrix& x) {
    return {x.rows, x.cols, [&](int i, int j) {
              int exponent = 0;
              const double fraction = std::frexp(double{static_cast<float>(x(i, j))}, &exponent);
              return std::ldexp(std::nearbyint(fraction * 256), exponent - 8);
            }};
  }

  void TearDown() override {
    for (Frame& frame : frames_) {
      const View& view = frame.view;
      const auto untouched = [](const float* begin, const float* end) {
        return std::all_of(begin, end, [](float value) { return std::isnan(value); });
      };
      bool intact = untouched(frame.floats.data(), data_of(view));
      for (int i = 0; i < view.rows; ++i)
        intact = intact && untouched(row_of(view, i) + view.cols, row_of(view, i + 1));
      intact = intact && untouched(row_of(view, view.rows), frame.floats.data() + frame.floats.size());
      EXPECT_TRUE(intact) << "written outside a view of " << view.rows << " x " << view.cols;
    }
  }

  static constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
  std::unique_ptr<Backend> backend = std::get<0>(GetParam())->make_backend(std::get<1>(GetParam()));
  Random random{1};

 private:
  struct Frame {
    std::vector<float> floats;
    View view;
  };
  std::deque<Frame> frames_;
};

/// Either side of each vector width.
constexpr std::array odd_widths{1, 3, 8, 16, 21, 67};

}  // namespace heed::testing
