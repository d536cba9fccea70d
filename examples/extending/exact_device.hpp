#pragma once

#include <numeric>

#include "backend/reference/backend.hpp"
#include "tensor/device.hpp"

namespace heed {

/// Replaces one kernel of the reference back end with one that sums in double precision.
class ExactBackend final : public ReferenceBackend {
 public:
  /// x is [M, N], and column is [M, 1].
  void sum_columns(const View& x, const View& column) override {
    for (int i = 0; i < x.rows; ++i) {
      const float* first = floats(x.row_range(i, 1));
      *floats(column.row_range(i, 1)) = static_cast<float>(std::accumulate(first, first + x.cols, 0.0));
    }
  }

 private:
  float* floats(const View& view) const { return reinterpret_cast<float*>(first_byte(view)); }
};

class ExactDevice final : public Device {
 public:
  std::string name() const override { return "exact"; }
  std::unique_ptr<Backend> make_backend(int /*threads*/) const override { return std::make_unique<ExactBackend>(); }
  double nominal_flops() const override { return 1.2e10; }
};

}  // namespace heed
