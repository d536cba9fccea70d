#pragma once

#include "base/os/held_folder.hpp"
#include "report/comparison.hpp"

namespace heed {

/// Writes report.html, the results and the method in their several forms, and figures/ into `out`. It returns the
/// tables and the findings as plain text.
std::string write_report(const Comparison& comparison, const HeldFolder& out);

/// Does the same from a results.json alone, and so without the parts that quote sentences.
std::string redraw_report(const Path& results, const Path& out);

/// A paper's own folder may well have a method.tex.
void refuse_others_method(const Path& out);

}  // namespace heed
