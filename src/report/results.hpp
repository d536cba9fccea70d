#pragma once

#include "report/analysis.hpp"
#include "report/table.hpp"

// A comparison's figures as tables. Columns that no system fills are left out of those for people.
namespace heed {

/// Scores, and the test against the baseline.
TextTable quality_table(const Comparison& comparison, const Analysis& analysis);

/// Sizes and speeds. None if only translations were given.
std::optional<TextTable> cost_table(const Comparison& comparison, const Analysis& analysis);

/// Both have every figure in full precision, under the same names.
std::string results_csv(const Comparison& comparison, const Analysis& analysis);
std::string results_json(const Comparison& comparison, const Analysis& analysis);

}  // namespace heed
