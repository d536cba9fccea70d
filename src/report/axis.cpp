#include "report/axis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace heed {
namespace {

/// 1, 2 or 5 times a power of ten, for at most about six ticks.
double round_step(double least, double most) {
  const double size = std::max(std::abs(least), std::abs(most));
  const double range = most - least > 1e-6 * size ? most - least : std::max(size, 1.0) / 2;
  const double power = std::pow(10.0, std::floor(std::log10(range / 6)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= range / 6) return factor * power;
  }
  return 10 * power;
}

}  // namespace

Axis::Axis(double least, double most, double first_pixel, double last_pixel)
    : step_(round_step(least, most)),
      low_(std::floor(least / step_) * step_),
      high_(std::max(std::ceil(most / step_) * step_, low_ + step_)),
      first_(first_pixel),
      last_(last_pixel) {}

std::vector<double> Axis::ticks() const {
  std::vector<double> values;
  for (int index = 0; index <= std::lround((high_ - low_) / step_); ++index) values.push_back(low_ + index * step_);
  return values;
}

std::string Axis::label(double tick) const {
  return fmt::format("{:.{}f}", tick, std::max(0, static_cast<int>(std::ceil(-std::log10(step_) - 1e-9))));
}

}  // namespace heed
