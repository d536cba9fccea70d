#pragma once

#include "base/os/files.hpp"
#include "report/comparison.hpp"

namespace heed {

/// Writes report.html, results.json, .csv, .md and .tex, and figures/ into `folder`. Returns the tables and the
/// findings as plain text.
std::string write_report(const Comparison& comparison, const Path& folder);

}  // namespace heed
