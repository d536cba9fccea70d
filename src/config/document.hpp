#pragma once

#include <nlohmann/json.hpp>

#include <string>
#include <string_view>
#include <vector>

#include "config/config_file.hpp"
#include "config/schema.hpp"
#include "io/json.hpp"

namespace heed {

/// A config's JSON with the overrides applied. It knows where each value came from.
class ConfigDocument {
 public:
  /// `own_settings` come before the overrides, and count as written in the file.
  ConfigDocument(std::string_view text, const Path& file, const Overrides& overrides,
                 const Overrides& own_settings = {});

  const Path& file() const { return file_; }
  const Json& root() const { return root_; }
  /// This section makes a config an experiment, and root() leaves it out. It is null if there is none.
  const Json& compare_section() const { return compare_section_; }
  /// Whether it is a model folder's config.json, in which every key is written out.
  bool is_stored() const { return is_stored_; }
  /// Returns null if the key is absent, or if its value is null.
  const Json* find(std::string_view key) const;

  bool is_overridden(std::string_view key) const;
  /// Returns the file's name or "--set", to start a message about `key`.
  std::string origin(std::string_view key) const;
  /// Makes the path that `key` gave absolute, starting from where it was written.
  Path resolve(std::string_view key, const std::string& path) const;

 private:
  void take_format_version();
  void apply(const std::string& assignment);
  void let_formulas_win(std::vector<std::string> assigned);

  Path file_;
  Json root_;
  Json compare_section_;
  bool is_stored_ = false;
  std::vector<std::string> overridden_;
};

/// Returns the checked config that `document` holds. Neither `output` nor `data.train` is required.
Config config_of(const ConfigDocument& document, bool quiet);
/// This one requires both.
Config training_config_of(const ConfigDocument& document, bool quiet);

}  // namespace heed
