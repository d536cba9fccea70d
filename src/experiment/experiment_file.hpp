#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/config_file.hpp"

// An experiment file is a config with a "compare" section. docs/experiments.md describes it.
namespace heed {

/// A config key, and the values to try. Each value is written as after --set.
struct Sweep {
  std::string key;
  std::vector<std::string> values;
  /// Whether the file gave it, so that paths in it start from the file's folder.
  bool from_file = false;
};

/// Reads `key.path=a,b,c`. Commas inside JSON brackets or quotes divide nothing. `option` names it in a message.
Sweep parse_sweep(const std::string& text, std::string_view option);

struct NamedSettings {
  std::string name;
  Overrides settings;
};

class ExperimentFile {
 public:
  /// `overrides` apply to every variant. A plain config is an experiment with nothing varied.
  ExperimentFile(Path file, std::string text, Overrides overrides);

  std::optional<int> seeds;
  std::vector<NamedSettings> variants;
  std::vector<Sweep> vary;
  std::optional<Sweep> tune;

  /// Applies `own_settings` as if the file had them, then the overrides, then `last`, and checks the result.
  Config config_with(const Overrides& own_settings, const Overrides& last) const;

 private:
  Path file_;
  std::string text_;
  Overrides overrides_;
};

}  // namespace heed
