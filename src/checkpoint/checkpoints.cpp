#include "checkpoint/checkpoints.hpp"

#include <algorithm>
#include <charconv>
#include <map>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/os/held_folder.hpp"
#include "checkpoint/format_1.hpp"
#include "checkpoint/weights.hpp"
#include "io/tensor_file.hpp"

namespace heed {
namespace {

namespace fs = std::filesystem;

constexpr const char* step_key = "heed.step";
constexpr const char* progress_key = "heed.progress";
constexpr const char* metrics_key = "heed.metrics_bytes";
constexpr std::string_view folder_name = "checkpoints";
constexpr std::string_view name_prefix = "step-";

std::string file_name(int64_t step) { return fmt::format("{}{:09}.safetensors", name_prefix, step); }

int64_t leading_number(std::string_view text) {
  int64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

int64_t step_in(std::string_view name) {
  return name.starts_with(name_prefix) ? leading_number(name.substr(name_prefix.size())) : 0;
}

/// Finds only the names that heed itself gives, followed by `suffix`.
std::map<int64_t, Path> files_by_step(const Path& folder, const std::string& suffix = "") {
  std::map<int64_t, Path> files;
  if (!fs::is_directory(folder)) return files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename().string();
    const int64_t step = step_in(name);
    if (name == file_name(step) + suffix) files[step] = entry.path();
  }
  return files;
}

/// Deletes what a killed save has left.
void remove_partial_files(const Path& folder) {
  for (const auto& [step, file] : files_by_step(folder, ".partial")) remove_file(file);
}

std::string tensor_name(const std::string& buffer, const ParameterInfo& parameter) {
  return buffer + '/' + parameter.name;
}

/// Format 2 has a tensor for each parameter of each buffer.
class NamedBuffer final : public WeightSource {
 public:
  NamedBuffer(std::shared_ptr<const TensorFile> file, std::string name)
      : file_(std::move(file)), name_(std::move(name)) {}

  bool holds(const ParameterTable& table) const {
    const auto& tensors = file_->tensors();
    const auto is_own = [&](const auto& tensor) { return tensor.first.starts_with(name_ + '/'); };
    const auto is_stored = [&](const ParameterInfo& parameter) {
      const auto found = tensors.find(tensor_name(name_, parameter));
      return found != tensors.end() && found->second.shape == stored_shape(parameter);
    };
    return std::ranges::count_if(tensors, is_own) == std::ssize(table.entries()) &&
           std::ranges::all_of(table.entries(), is_stored);
  }

  std::span<const float> read(const ParameterInfo& parameter) override {
    return file_->floats(tensor_name(name_, parameter));
  }
  void done(const ParameterInfo& parameter) override { file_->release(tensor_name(name_, parameter)); }

 private:
  std::shared_ptr<const TensorFile> file_;
  std::string name_;
};

/// Format 1 has one tensor for each buffer, with the parameters end to end.
class Format1Buffer final : public WeightSource {
 public:
  Format1Buffer(std::shared_ptr<const TensorFile> file, std::string name, Format1Layout layout)
      : file_(std::move(file)), name_(std::move(name)), layout_(std::move(layout)) {}
  ~Format1Buffer() override { file_->release(name_); }

  std::span<const float> read(const ParameterInfo& parameter) override {
    return file_->floats(name_).subspan(layout_.offsets.at(parameter.name), parameter.size());
  }

 private:
  std::shared_ptr<const TensorFile> file_;
  std::string name_;
  Format1Layout layout_;
};

}  // namespace

Checkpoint::Checkpoint(const Path& file) : file_(std::make_shared<TensorFile>(file)) {
  for (const char* key : {step_key, progress_key, metrics_key}) file_->metadata(key);
  for (const auto& [name, tensor] : file_->tensors()) {
    file_->checked_floats(name);
    file_->release(name);
  }
}

int64_t Checkpoint::step() const { return leading_number(file_->metadata(step_key)); }

const std::string& Checkpoint::progress() const { return file_->metadata(progress_key); }

uint64_t Checkpoint::metrics_bytes() const { return leading_number(file_->metadata(metrics_key)); }

bool Checkpoint::has_buffer(const std::string& name) const {
  return std::ranges::any_of(file_->tensors(), [&](const auto& tensor) {
    return tensor.first == name || tensor.first.starts_with(name + '/');
  });
}

std::unique_ptr<WeightSource> Checkpoint::buffer(const std::string& name, const ParameterTable& table) const {
  if (file_->tensors().contains(name)) {
    std::optional<Format1Layout> layout = format_1_layout(table);
    if (layout && layout->size == file_->floats(name).size()) {
      return std::make_unique<Format1Buffer>(file_, name, std::move(*layout));
    }
  } else if (auto named = std::make_unique<NamedBuffer>(file_, name); named->holds(table)) {
    return named;
  }
  refuse(
      "{} was saved with another model shape or optimiser: it has no `{}` for this model's parameters. To start a new "
      "run from this model, set training.init_from",
      file_->path().string(), name);
}

void Checkpoint::restore(const ParameterTable& table, std::span<const StateBuffer> buffers) const {
  std::vector<std::unique_ptr<WeightSource>> sources;
  for (const StateBuffer& wanted : buffers) sources.push_back(buffer(wanted.name, wanted.table_or(table)));
  for (size_t i = 0; i < buffers.size(); ++i) {
    upload_weights(buffers[i].table_or(table), *std::exchange(sources[i], {}), *buffers[i].flat);
  }
}

Checkpoints::Checkpoints(const Path& model_folder) : folder_(model_folder / folder_name) {}

bool Checkpoints::has_place_for(const Path& file) {
  const std::string name = file.filename();
  return file.parent_path().filename() == folder_name && name == file_name(step_in(name));
}

std::vector<Path> Checkpoints::files() const {
  std::vector<Path> paths;
  for (const auto& [step, file] : files_by_step(folder_)) paths.push_back(file);
  return paths;
}

std::optional<Checkpoint> Checkpoints::newest() const {
  for (std::vector<Path> left = files(); !left.empty(); left.pop_back()) {
    try {
      return Checkpoint(left.back());
    } catch (const InputError& error) {
      if (left.size() == 1) {
        refuse(
            "{}. No older checkpoint is left: start again with --overwrite, or in a new folder with "
            "training.init_from",
            error.what());
      }
      log::warn("{}. Trying the checkpoint before it", error.what());
    }
  }
  return std::nullopt;
}

std::optional<Checkpoint> Checkpoints::of_step(int64_t step) const {
  try {
    return Checkpoint(folder_ / file_name(step));
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void Checkpoints::save(int64_t step, const ParameterTable& table, std::span<const StateBuffer> buffers,
                       std::string_view progress, uint64_t metrics_bytes, int keep) const {
  make_folders(folder_);
  remove_partial_files(folder_);
  std::vector<TensorToWrite> tensors;
  for (const StateBuffer& buffer : buffers) {
    for (const ParameterInfo& parameter : buffer.table_or(table).entries()) {
      tensors.push_back({tensor_name(buffer.name, parameter), stored_shape(parameter), [&](const auto& use) {
                           use(HostCopy(buffer.flat->backend(), parameter.within(*buffer.flat)).values());
                         }});
    }
  }
  write_tensor_file(folder_ / file_name(step), tensors,
                    {{step_key, std::to_string(step)},
                     {progress_key, std::string(progress)},
                     {metrics_key, std::to_string(metrics_bytes)}});

  // A later step can only be a damaged checkpoint that this run has fallen back from.
  const std::map<int64_t, Path> saved = files_by_step(folder_);
  auto surplus = std::distance(saved.begin(), saved.upper_bound(step)) - std::max(keep, 1);
  for (const auto& [saved_step, file] : saved) {
    if (saved_step > step || surplus-- > 0) remove_file(file);
  }
}

void Checkpoints::clear() const {
  remove_partial_files(folder_);
  for (const Path& file : files()) remove_file(file);
  if (fs::is_directory(fs::symlink_status(folder_)) && fs::is_empty(folder_)) remove_file(folder_);
}

}  // namespace heed
