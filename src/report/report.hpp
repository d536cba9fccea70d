#pragma once

#include "base/os/held_folder.hpp"
#include "report/comparison.hpp"

// Each writes report.html, the results and the method in their several forms, and figures/ into `out`. It returns the
// tables and the findings as plain text.
namespace heed {

std::string write_report(const Comparison& comparison, const HeldFolder& out);

/// Draws a report from its results.json alone, and so without the parts that quote sentences.
std::string redraw_report(const Path& results, const Path& out);

}  // namespace heed
