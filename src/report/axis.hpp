#pragma once

#include <string>
#include <vector>

namespace heed {

/// Maps values to pixels, over a range that is widened to round numbers.
class Axis {
 public:
  Axis(double least, double most, double first_pixel, double last_pixel);

  double pixel(double value) const { return first_ + (value - low_) / (high_ - low_) * (last_ - first_); }
  std::vector<double> ticks() const;
  std::string label(double tick) const;

 private:
  double step_;
  double low_;
  double high_;
  double first_;
  double last_;
};

}  // namespace heed
