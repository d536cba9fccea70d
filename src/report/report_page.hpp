#pragma once

#include "report/figures.hpp"

namespace heed {

/// report.html: one file, which loads nothing.
std::string report_page(const Comparison& comparison, const Analysis& analysis, const ComparisonFigures& figures);

}  // namespace heed
