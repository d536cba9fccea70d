#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/config.hpp"
#include "config/policy.hpp"

// A config is stored as JSON with comments. docs/config.md lists the keys.
namespace heed {

/// Each is `key.path=value`, as after --set. The value is JSON, or else a string. Its paths start from the working
/// folder.
using Overrides = std::vector<std::string>;

/// This build writes model folders of this layout, and reads none that are newer.
inline constexpr int format_version = 2;

/// Reads and checks a training config, without opening any data file. Every path in the result is absolute.
/// Unless `quiet`, it logs a notice for each given key that the chosen architecture does not use.
Config read_config(const Path& file, const Overrides& overrides = {}, bool quiet = false);

/// Reads `json` as if it were the content of `file`. Neither `output` nor `data.train` is required.
Config parse_config(std::string_view json, const Path& file, const Overrides& overrides = {}, bool quiet = false);

/// Refuses values out of range, and combinations that make no sense. Reading calls it, so it is needed only for a
/// Config that was built or changed in code.
void check_config(const Config& config);

/// Writes out every key, and the format version.
std::string config_to_json(const Config& config);

struct ConfigDifference {
  std::string key;
  /// Both values are JSON.
  std::string before;
  std::string after;
  Policy policy;
};

/// Returns the keys that start with `prefix`, that `after` uses, and whose values differ, in the schema's order.
std::vector<ConfigDifference> config_differences(const Config& before, const Config& after,
                                                 std::string_view prefix = "");

/// Refuses overrides that would change what the trained model in `folder` is.
void check_model_overrides(const Config& saved, const Config& overridden, const Path& folder);

/// Gives a trained model's config those keys of `given` that the user set, and that may be overridden.
void adopt_usage_keys(Config& config, const Config& given);

/// Returns the Markdown tables of docs/config.md.
std::string config_reference();

}  // namespace heed
