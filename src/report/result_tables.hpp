#pragma once

#include "report/results.hpp"
#include "report/table.hpp"

// These set out results for people. A table leaves out the columns that no system fills, and has no column at all if
// there is nothing to show.
namespace heed {

/// Shows each config key whose final value differs, with a row for each of its values.
TextTable settings_table(const Results& results);
TextTable quality_table(const Results& results);
/// Shows the tests against the baseline: the main metric's in full, and the others' verdicts.
TextTable verdict_table(const Results& results);
/// Shows the main metric of each row less that of each column. A star marks a real difference.
TextTable pair_table(const Results& results);
/// Shows the main metric's difference from the baseline in each group of lengths, with stars likewise.
TextTable length_table(const Results& results);
/// Shows sizes and speeds.
TextTable cost_table(const Results& results);

/// Gives text such as "10-14", "3" or "1000+".
std::string range_of(const Group& group);

}  // namespace heed
