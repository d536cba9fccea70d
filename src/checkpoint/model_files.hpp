#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/os/files.hpp"

// These tell which files belong to a model. docs/model-format.md describes them.
namespace heed {

inline constexpr std::string_view config_file_name = "config.json";
inline constexpr std::string_view weights_file_name = "model.safetensors";
inline constexpr std::string_view metrics_file_name = "metrics.jsonl";
inline constexpr std::string_view curves_file_name = "curves.html";
inline constexpr std::string_view lock_file_name = ".lock";

/// Tells whether a folder has a config.json that heed wrote, even if it is damaged.
bool has_own_config(const Path& folder);

/// Lists every file that heed writes, except config.json, the lock and the checkpoints.
std::vector<std::string> own_file_names();

/// Refuses an output that has the place of a file in any model's folder, or that is another name for a file of one of
/// `models`. These are folders, or the configs that name them. The output "-" is standard output.
void refuse_model_file(const Path& output, std::span<const Path> models = {});

}  // namespace heed
