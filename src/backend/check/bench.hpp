#pragma once

#include <deque>
#include <functional>
#include <span>
#include <vector>

#include "base/random.hpp"
#include "tensor/device_buffer.hpp"

namespace heed {

/// The sizes of one round of the checks.
struct CheckSizes {
  int rows;
  int cols;
  /// These two are for attention.
  int head_width;
  int longest;
  int words;
  /// Each row then starts on a round address, for which a library may have other kernels.
  bool is_aligned = false;

  bool is_large() const { return rows > 100; }
  /// A card works through matrices of this size in several turns.
  bool is_huge() const { return rows > 1000; }
};

/// Gives a check its matrices on one back end. Two benches that get the same calls hold the same numbers. A matrix lies
/// at an odd place within a frame of NaNs, which spoil a result that reads them and show a stray write.
class Bench {
 public:
  Bench(Backend& backend, const CheckSizes& own) : sizes(own), backend_(backend) {}

  Backend* operator->() const { return &backend_; }

  View holding(int rows, int cols, const std::function<float(int)>& value, bool is_dense = false);
  /// The values lie evenly between `low` and `high`.
  View drawn(int rows, int cols, float low = -1, float high = 1, bool is_dense = false);
  View drawn() { return drawn(sizes.rows, sizes.cols); }
  View blank(int rows, int cols, bool is_dense = false);
  View blank() { return blank(sizes.rows, sizes.cols); }
  Target target(int rows, int cols, bool accumulate) {
    return {accumulate ? drawn(rows, cols) : blank(rows, cols), accumulate};
  }
  View integers(int rows, int cols);
  /// Returns one float64.
  View total(double value);
  /// This is the back end's own, and is not compared.
  View scratch(size_t floats);
  IndexView list(std::vector<int> values) { return IndexView(lists_.emplace_back(std::move(values))); }
  /// The values are from `low` up to `end`.
  IndexView drawn_list(int count, int low, int end);

  struct Frame {
    std::vector<double> values;
    bool is_exact;
  };
  std::vector<Frame> results();

  const CheckSizes sizes;

 private:
  Backend& backend_;
  Random random_{1};
  std::deque<DeviceBuffer> frames_;
  std::deque<DeviceBuffer> scratches_;
  std::deque<std::vector<int>> lists_;
};

struct KernelCase {
  const char* name;
  void (*run)(Bench&);
  Precision precision = Precision::float32;
};

/// Together these call every kernel of Backend, with each of its options.
std::span<const KernelCase> general_cases();
std::span<const KernelCase> attention_cases();
std::span<const KernelCase> product_cases();

}  // namespace heed
