#pragma once

#include <span>
#include <string>

#include "experiment/options.hpp"

// Comparisons that train nothing. The first system is the baseline. Each writes the report, and returns its tables and
// findings as text.
namespace heed {

std::string compare_models(std::span<const Path> models, const CompareOptions& options);

/// Files of any systems' translations.
std::string compare_hypotheses(std::span<const Path> files, const CompareOptions& options);

}  // namespace heed
