#pragma once

#include <vector>

#include "experiment/trial.hpp"

namespace heed {

/// Trains those of `trials` that have not ended, keeping all threads busy. Returns false if the stop flag was raised.
bool run_trials(const std::vector<Trial>& trials, const CompareOptions& shared, const ExperimentOptions& options);

}  // namespace heed
