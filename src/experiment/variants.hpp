#pragma once

#include <span>
#include <string>
#include <vector>

#include "experiment/experiment_file.hpp"

namespace heed {

struct Variant {
  std::string name;
  /// As ExperimentFile::config_with takes them.
  Overrides own_settings;
  Overrides last_settings;

  /// With one of a sweep's values as well.
  Variant with(const Sweep& sweep, const std::string& value) const;
};

/// Each named variant with each combination of the varied values, the baseline first. A key in `vary` replaces the
/// file's list for that key.
std::vector<Variant> expand_variants(const ExperimentFile& file, std::span<const Sweep> vary);

/// Refuses a list with a value twice, and a key that all systems must share.
void check_sweep(const Sweep& sweep);

}  // namespace heed
