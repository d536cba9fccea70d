#pragma once

#include "base/os/files.hpp"
#include "report/results.hpp"

namespace heed {

/// Both have every figure in full precision, under the same names. The CSV leaves out the lists.
std::string results_json(const Results& results);
std::string results_csv(const Results& results);

/// Reads what results_json() wrote, and refuses anything else.
Results read_results(const Path& file);

/// A key goes into the names of files, so it has only letters, digits, "_" and "-".
bool is_metric_key(const std::string& key);
/// Tells whether a metric with this key would take the name of a common field, or of one of the metric `other`.
bool is_taken_in_results(const std::string& key, const std::string& other);

}  // namespace heed
