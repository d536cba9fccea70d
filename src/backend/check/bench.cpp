#include "backend/check/bench.hpp"

#include <cmath>

namespace heed {

View Bench::holding(int rows, int cols, const std::function<float(int)>& value, bool is_dense) {
  const int margin = sizes.is_aligned ? 64 : 19;
  const int stride = is_dense ? cols : cols + (sizes.is_aligned ? 16 : 3);
  const DeviceBuffer& frame = frames_.emplace_back(backend_, size_t{1} * rows * stride + margin + margin);
  std::vector<float> floats(frame.all().size(), NAN);
  for (int index = 0; index < rows * cols; ++index)
    floats[margin + index / cols * stride + index % cols] = value(index);
  backend_.upload(std::as_bytes(std::span(floats)), frame.all());
  return {frame.all().buffer, margin, rows, cols, stride};
}

View Bench::drawn(int rows, int cols, float low, float high, bool is_dense) {
  return holding(
      rows, cols, [&](int /*index*/) { return static_cast<float>(low + (high - low) * random_.uniform()); }, is_dense);
}

View Bench::blank(int rows, int cols, bool is_dense) {
  return holding(
      rows, cols, [](int /*index*/) { return NAN; }, is_dense);
}

View Bench::integers(int rows, int cols) {
  return frames_.emplace_back(backend_, size_t{1} * rows * (cols + 1), ElementType::int32)
      .view(0, rows, cols + 1)
      .col_range(0, cols);
}

View Bench::total(double value) {
  const View view = frames_.emplace_back(backend_, 3, ElementType::float64).view(1, 1, 1);
  backend_.upload(std::as_bytes(std::span(&value, 1)), view);
  return view;
}

View Bench::scratch(size_t floats) { return scratches_.emplace_back(backend_, floats + 1).all(); }

IndexView Bench::drawn_list(int count, int low, int end) {
  std::vector<int> values(count);
  for (int& value : values) value = low + static_cast<int>(random_.below(end - low));
  return list(std::move(values));
}

std::vector<Bench::Frame> Bench::results() {
  std::vector<Frame> all;
  for (const DeviceBuffer& frame : frames_) {
    const View view = frame.all();
    const auto read = [&](auto zero) {
      std::vector<decltype(zero)> values(view.size());
      backend_.download(view, std::as_writable_bytes(std::span(values)));
      all.push_back({{values.begin(), values.end()}, view.type == ElementType::int32});
    };
    view.type == ElementType::float32 ? read(0.0F) : view.type == ElementType::int32 ? read(0) : read(0.0);
  }
  return all;
}

}  // namespace heed
