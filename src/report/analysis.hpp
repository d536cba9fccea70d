#pragma once

#include <string_view>

#include "report/results.hpp"

namespace heed {

/// Scores every run, and makes every test.
Results analyse(const Comparison& comparison);

/// Beyond this many systems, each is tested against the baseline alone.
inline constexpr size_t most_paired_systems = 30;

/// A run has not converged if its validation loss fell by more than this over the second half of its steps.
inline constexpr double still_improving = 0.02;

}  // namespace heed
