#pragma once

#include <span>
#include <string>

#include "checkpoint/metrics_log.hpp"
#include "report/charts.hpp"

namespace heed {

/// One field against another, thinned to a few hundred points.
std::vector<Point> curve_of(std::span<const LoggedPoint> points, double LoggedPoint::*x, double LoggedPoint::*y);

/// A run's learning curves. While `training`, the page reloads itself.
std::string curves_page(const LearningCurves& curves, bool training);

}  // namespace heed
