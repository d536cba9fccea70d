#pragma once

#include "report/results.hpp"

namespace heed {

/// Says in plain sentences which differences are real, what would settle the others, and what to beware of.
std::vector<std::string> findings_of(const Results& results);

/// Returns "better", "worse" or "noise".
std::string verdict_on(const Contrast& contrast, const JudgingMetric& metric);
/// Returns one of those, "baseline" or "failed"; or "" if there is nothing to compare with.
std::string verdict_on(const Results& results, size_t system, size_t metric);
/// Programs read "noise", and people "inconclusive".
inline std::string for_people(const std::string& verdict) { return verdict == "noise" ? "inconclusive" : verdict; }

/// Gives text such as "0.032" or "<0.001".
std::string format_p_value(double p_value);

}  // namespace heed
