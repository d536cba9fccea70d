#pragma once

#include "report/analysis.hpp"
#include "report/table.hpp"

// These set out a comparison's figures. Tables for people leave out the columns that no system fills.
namespace heed {

/// Shows the scores, and the test against the baseline.
TextTable quality_table(const Comparison& comparison, const Analysis& analysis);

/// Shows sizes and speeds. There is no such table if only translations were given.
std::optional<TextTable> cost_table(const Comparison& comparison, const Analysis& analysis);

/// Both have every figure in full precision, under the same names.
std::string results_csv(const Comparison& comparison, const Analysis& analysis);
std::string results_json(const Comparison& comparison, const Analysis& analysis);

}  // namespace heed
