#include "interop/foreign_folder.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "config/config_file.hpp"
#include "io/lines.hpp"

namespace heed {
namespace {

constexpr int largest_foreign_count = 1'000'000;

Path downloaded_file(const Path& folder, const char* name) {
  Path file = folder / name;
  if (!std::filesystem::is_regular_file(file)) {
    refuse("{} has no {}. Download the model's whole folder: its config, its tokenizer and its weights",
           folder.string(), name);
  }
  if (std::filesystem::file_size(file) < 1024 && read_file(file).starts_with("version https://git-lfs")) {
    refuse("{} is only a Git LFS pointer: fetch the file itself with `git lfs pull`", file.string());
  }
  return file;
}

}  // namespace

ForeignSettings::ForeignSettings(const Path& folder, const char* name, Need need) : file_((folder / name).string()) {
  const bool is_absent = need == Need::optional && !std::filesystem::exists(file_);
  values_ = std::make_shared<const Json>(is_absent ? Json::object()
                                                   : parse_json(read_text(downloaded_file(folder, name)), file_));
  if (!values_->is_object()) refuse("{} is not a JSON object", file_);
}

bool ForeignSettings::has(const std::string& key) const {
  return values_->contains(key) && !values_->at(key).is_null();
}

int ForeignSettings::count(const std::string& key) const {
  if (!has(key)) refuse("{} lacks {}", file_, key);
  const Json& value = values_->at(key);
  require(value.is_number_unsigned() && value.get<uint64_t>() <= largest_foreign_count, key);
  return value.get<int>();
}

bool ForeignSettings::flag(const std::string& key, bool absent) const {
  if (!has(key)) return absent;
  require(values_->at(key).is_boolean(), key);
  return values_->at(key).get<bool>();
}

std::string ForeignSettings::text(const std::string& key, const char* absent) const {
  if (!has(key)) return absent;
  require(values_->at(key).is_string(), key);
  return values_->at(key).get<std::string>();
}

void ForeignSettings::require(bool holds, const std::string& key) const {
  if (!holds) refuse("{}: {} cannot be {}", file_, key, json_excerpt(values_->at(key)));
}

std::string ForeignFolder::read(const char* name) const { return read_file(downloaded_file(path, name)); }

void ForeignFolder::check(const Config& config) const {
  try {
    check_config(config);
  } catch (const InputError& error) {
    refuse("{} describes a model that heed cannot build: {}", settings.file(), error.what());
  }
}

ForeignWeights read_foreign_weights(const Path& folder) {
  using std::filesystem::exists;
  if (exists(folder / "model.safetensors")) return read_safetensors(downloaded_file(folder, "model.safetensors"));
  if (exists(folder / "pytorch_model.bin")) return read_torch_file(downloaded_file(folder, "pytorch_model.bin"));
  refuse(
      "{} has neither model.safetensors nor pytorch_model.bin. Sharded, TensorFlow, Flax and ONNX weights cannot be "
      "imported: save the model as one file",
      folder.string());
}

}  // namespace heed
