#pragma once

#include "report/excerpts.hpp"
#include "report/figures.hpp"

namespace heed {

/// Makes report.html as one file that loads nothing, so that it can be sent on its own.
std::string report_page(const Results& results, const ComparisonFigures& figures, const Excerpts& excerpts);

}  // namespace heed
