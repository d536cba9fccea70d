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
  /// The section that makes a config an experiment, which root() leaves out. Null if there is none.
  const Json& compare_section() const { return compare_section_; }
  /// Whether it is a model folder's config.json, in which every key is written out.
  bool is_stored() const { return is_stored_; }
  /// Null if the key is absent, or is null.
  const Json* find(std::string_view key) const;

  bool is_overridden(std::string_view key) const;
  /// The file or "--set", to start a message about `key`.
  std::string origin(std::string_view key) const;
  /// The path that `key` gave, made absolute.
  Path resolve(std::string_view key, const std::string& path) const;

 private:
  void take_format_version();
  void apply(const std::string& assignment);

  Path file_;
  Json root_;
  Json compare_section_;
  bool is_stored_ = false;
  std::vector<std::string> overridden_;
};

/// The checked config that `document` holds. Neither `output` nor `data.train` is required.
Config config_of(const ConfigDocument& document, bool quiet);
/// The same, with those two.
Config training_config_of(const ConfigDocument& document, bool quiet);

}  // namespace heed
