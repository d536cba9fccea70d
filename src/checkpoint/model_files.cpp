#include "checkpoint/model_files.hpp"

#include <algorithm>
#include <system_error>

#include "base/error.hpp"
#include "base/os/open_file.hpp"
#include "checkpoint/checkpoints.hpp"
#include "tokenizer/tokenizers.hpp"

namespace heed {
namespace {

namespace fs = std::filesystem;

// The result includes files that do not exist yet.
std::vector<Path> files_of(const Path& model) {
  if (!fs::is_directory(model)) return {model};
  std::vector<Path> files = Checkpoints(model).files();
  for (const std::string& name : own_file_names()) files.push_back(model / name);
  files.insert(files.end(), {model / config_file_name, model / lock_file_name});
  return files;
}

[[noreturn]] void refuse_output(const Path& file) {
  refuse("the output would replace {}, which belongs to a model; choose another name", file.string());
}

// A config that was copied out of a model's folder does not make a model of the folder that it is in.
bool holds_model(const Path& folder) {
  const auto is_there = [&](const std::string& name) { return file_status(folder / name).has_value(); };
  return std::ranges::any_of(Tokenizers::file_names(), is_there) && has_own_config(folder);
}

void refuse_place(const Path& file) {
  const std::string name = file.filename();
  const Path folder = file.parent_path();
  const bool is_own =
      name == config_file_name || name == lock_file_name || std::ranges::count(own_file_names(), name) > 0;
  if (is_own && holds_model(folder)) refuse_output(file);
  if (Checkpoints::has_place_for(file) && holds_model(folder.parent_path())) refuse_output(file);
}

}  // namespace

bool has_own_config(const Path& folder) {
  const Path file = folder / config_file_name;
  if (!fs::is_regular_file(file)) return false;
  std::string text = read_file(file);
  std::erase(text, '\0');  // An editor may have saved it as UTF-16.
  return text.find("\"format_version\"") != std::string::npos;
}

std::vector<std::string> own_file_names() {
  std::vector<std::string> names = Tokenizers::file_names();
  names.emplace(names.begin(), weights_file_name);
  names.emplace_back(metrics_file_name);
  names.emplace_back(curves_file_name);
  return names;
}

void refuse_model_file(const Path& output, std::span<const Path> models) {
  const bool standard = output == "-";
  if (!standard) {
    std::error_code unreachable;
    refuse_place(output);
    refuse_place(fs::weakly_canonical(fs::absolute(output, unreachable), unreachable));
  }
  const auto target = standard ? file_status(StandardStream::output) : file_status(output);
  if (!target || !target->is_regular) return;
  for (const Path& model : models) {
    for (const Path& file : files_of(model)) {
      const auto status = file_status(file);
      if (status && status->device == target->device && status->inode == target->inode) refuse_output(file);
    }
  }
}

}  // namespace heed
