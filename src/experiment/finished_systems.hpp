#pragma once

#include <span>
#include <string>

#include "experiment/options.hpp"

// These comparisons train nothing. The first system is the baseline. Each writes the report, and returns its tables and
// findings as text.
namespace heed {

/// The text is empty if `stop` was raised.
std::string compare_models(std::span<const Path> models, const CompareOptions& options,
                           const std::atomic<bool>* stop = nullptr);

/// Compares the options' outside systems alone, which may come from any toolkit.
std::string compare_translations(const CompareOptions& options);

}  // namespace heed
