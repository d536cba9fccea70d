#pragma once

#include <span>
#include <string>

#include "checkpoint/metrics_log.hpp"
#include "report/charts.hpp"

namespace heed {

/// Plots one field against another, thinned to a few hundred points.
std::vector<Point> curve_of(std::span<const LoggedPoint> points, double LoggedPoint::*x, double LoggedPoint::*y);

/// Shows a run's learning curves. While `training` holds, the page reloads itself.
std::string curves_page(const LearningCurves& curves, bool training);

}  // namespace heed
