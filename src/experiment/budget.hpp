#pragma once

#include <span>
#include <string>

#include "experiment/plan.hpp"

namespace heed {

/// Gives every candidate the baseline's budget, in steps or in minutes, unless they set different ones on purpose.
/// Returns a sentence that says so.
std::string share_budget(std::span<Candidate* const> candidates, EqualBudget equal, const CompareOptions& options);

}  // namespace heed
