#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "backend/check/bench.hpp"
#include "backend/reference/backend.hpp"
#include "backend/registry.hpp"

namespace heed {
namespace {

// The first is the short form. It has more than one of every tile, team and slab of a card's kernels, and a ragged last
// one.
constexpr std::array<CheckSizes, 5> check_rounds{{
    {.rows = 11, .cols = 37, .head_width = 67, .longest = 19, .words = 600},
    {.rows = 1, .cols = 1, .head_width = 1, .longest = 1, .words = 12},
    {.rows = 64, .cols = 128, .head_width = 32, .longest = 16, .words = 256, .is_aligned = true},
    {.rows = 130, .cols = 515, .head_width = 64, .longest = 70, .words = 8003},
    {.rows = 1100, .cols = 1030, .head_width = 200, .longest = 33, .words = 32100},
}};

/// Returns the largest difference, as a share of the largest value of its matrix or of 1.
double difference(const std::vector<Bench::Frame>& found, const std::vector<Bench::Frame>& expected) {
  double worst = 0;
  for (size_t frame = 0; frame < expected.size(); ++frame) {
    double size = 1;
    for (const double value : expected[frame].values)
      size = std::isfinite(value) && !expected[frame].is_exact ? std::max(size, std::abs(value)) : size;
    for (size_t index = 0; index < expected[frame].values.size(); ++index) {
      const double one = found[frame].values[index];
      const double other = expected[frame].values[index];
      if (one == other || (std::isnan(one) && std::isnan(other))) continue;
      worst = std::isfinite(one - other) ? std::max(worst, std::abs(one - other) / size)
                                         : std::numeric_limits<double>::infinity();
    }
  }
  return worst;
}

}  // namespace

std::vector<KernelCheck> check_kernels(const Device& device, CheckDepth depth) {
  ReferenceBackend reference;
  const std::unique_ptr<Backend> backend = device.make_backend(1);
  std::vector<KernelCheck> checks;
  for (const auto cases : {general_cases(), attention_cases(), product_cases()}) {
    for (const KernelCase& each : cases) {
      if (!device.trains_in(each.precision)) continue;
      backend->set_precision(each.precision);
      KernelCheck& check =
          checks.emplace_back(KernelCheck{each.name, 0, each.precision == Precision::float32 ? 1e-4 : 2e-2});
      for (const CheckSizes& sizes :
           std::span(check_rounds).first(depth == CheckDepth::short_form ? 1 : check_rounds.size())) {
        const auto results_on = [&](Backend& own) {
          Bench bench(own, sizes);
          each.run(bench);
          return bench.results();
        };
        check.error = std::max(check.error, difference(results_on(*backend), results_on(reference)));
      }
    }
  }
  return checks;
}

}  // namespace heed
