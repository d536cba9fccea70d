#pragma once

#include "report/figures.hpp"

namespace heed {

/// Makes report.html as one file that loads nothing, so that it can be sent on its own.
std::string report_page(const Comparison& comparison, const Analysis& analysis, const ComparisonFigures& figures);

}  // namespace heed
