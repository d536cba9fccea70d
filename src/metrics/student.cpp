#include "metrics/student.hpp"

#include <algorithm>
#include <unsupported/Eigen/SpecialFunctions>

namespace heed {

double student_two_tails(double t, double degrees) {
  // Past this it is the normal distribution, to five digits.
  degrees = std::min(degrees, 1e6);
  return Eigen::numext::betainc(degrees / 2, 0.5, degrees / (degrees + t * t));
}

double student_critical_value(double tails, double degrees) {
  double low = 0;
  double high = 1e4;
  for (int halving = 0; halving < 36; ++halving) {
    const double middle = (low + high) / 2;
    (student_two_tails(middle, degrees) > tails ? low : high) = middle;
  }
  return high;
}

}  // namespace heed
