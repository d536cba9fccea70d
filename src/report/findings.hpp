#pragma once

#include "report/analysis.hpp"

namespace heed {

/// Says in plain sentences which differences are real, how small a one could have shown, and what to beware of.
std::vector<std::string> findings_of(const Comparison& comparison, const Analysis& analysis);

/// Returns "baseline", "better", "worse", "noise" or "failed"; or "" if there is nothing to compare with.
std::string verdict_on(size_t system, const Analysis& analysis);

/// Gives text such as "0.032" or "<0.001".
std::string format_p_value(double p_value);

}  // namespace heed
