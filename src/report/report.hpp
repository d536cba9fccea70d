#pragma once

#include "base/os/held_folder.hpp"
#include "report/comparison.hpp"

namespace heed {

/// Writes report.html, results.json, .csv, .md and .tex, and figures/ into `out`. Returns the tables and the
/// findings as plain text.
std::string write_report(const Comparison& comparison, const HeldFolder& out);

}  // namespace heed
