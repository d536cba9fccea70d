#pragma once

#include <span>
#include <string>
#include <vector>

#include "experiment/experiment_file.hpp"

namespace heed {

struct Variant {
  std::string name;
  /// ExperimentFile::config_with() applies the first before the overrides, and the second after them.
  Overrides own_settings;
  Overrides last_settings;

  /// Returns this variant with one of a sweep's values as well.
  Variant with(const Sweep& sweep, const std::string& value) const;
};

/// Returns each named variant with each combination of the varied values, the baseline first. A key in `vary` replaces
/// the file's list for that key.
std::vector<Variant> expand_variants(const ExperimentFile& file, std::span<const Sweep> vary);

/// Refuses a list with a value twice, and a key that all systems must share.
void check_sweep(const Sweep& sweep);

}  // namespace heed
