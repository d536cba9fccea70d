#pragma once

#include "base/os/held_folder.hpp"
#include "evaluate/head_study.hpp"

namespace heed {

/// Writes report.html, results.json and figures/ into `out`. Returns the tables and the findings as plain text.
std::string write_heads_report(const HeadStudy& study, const HeldFolder& out);

}  // namespace heed
