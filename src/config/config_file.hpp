#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/config.hpp"

// Configs as JSON with comments. docs/config.md lists the keys.
namespace heed {

/// Each is `key.path=value`, as after --set. The value is JSON, else a string; paths start from the working folder.
using Overrides = std::vector<std::string>;

/// The layout of model folders that this build writes, and the newest that it reads.
inline constexpr int format_version = 2;

/// Reads a training config, and checks it. Every path in the result is absolute. No data file is opened.
/// Logs a notice for each key that the chosen architecture does not use, unless `quiet`.
Config read_config(const Path& file, const Overrides& overrides = {}, bool quiet = false);

/// The same from text, as if it were the content of `file`. Neither `output` nor `data.train` is required.
Config parse_config(std::string_view json, const Path& file, const Overrides& overrides = {}, bool quiet = false);

/// Refuses values out of range and combinations that make no sense. For a Config that was built or changed in code.
void check_config(const Config& config);

/// JSON with every default written out, and the format version.
std::string config_to_json(const Config& config);

struct ConfigDifference {
  std::string key;
  /// As JSON.
  std::string before;
  std::string after;
};

/// The keys that start with `prefix`, that `after` uses, and whose values differ.
std::vector<ConfigDifference> config_differences(const Config& before, const Config& after,
                                                 std::string_view prefix = "");

/// Whether this is a key under `model` or `tokenizer` that acts in training only, and so may change for given weights.
bool is_training_noise(std::string_view key);

/// Copies the keys that start with `prefix` and that are not in config.given. A resumed run takes the defaults that
/// were fitted at its start this way.
void adopt_defaults(Config& config, const Config& from, std::string_view prefix = "");

/// Prepares `config` to fine-tune the model whose config is `base`: takes its architecture and units, and its
/// languages and decoding settings where none are given. Refuses a given key that the weights cannot follow.
void inherit_model(Config& config, const Config& base);

/// Refuses overrides that would change what the trained model in `folder` is.
void check_model_overrides(const Config& saved, const Config& overridden, const Path& folder);

/// Gives a trained model's config the `data` and `decoding` keys that `given` sets.
void adopt_usage_keys(Config& config, Config given);

/// The Markdown tables of docs/config.md.
std::string config_reference();

}  // namespace heed
