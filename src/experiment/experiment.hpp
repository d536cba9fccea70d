#pragma once

#include <string>

#include "experiment/options.hpp"

namespace heed {

/// Trains what has not been trained yet, and writes the report. Returns its tables and findings as text. The text is
/// empty if the experiment was stopped, or if only one run was asked for.
std::string run_experiment(const Path& config, const CompareOptions& options, const ExperimentOptions& experiment);

/// Checks every variant, and returns a table of the runs with their numbers and an estimate of their time.
std::string describe_experiment(const Path& config, const CompareOptions& options, const ExperimentOptions& experiment);

}  // namespace heed
