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

using WeightsReader = ForeignWeights (*)(const Path&);

ForeignWeights read_shards(const Path& folder, const std::string& index_name, WeightsReader read) {
  const ForeignSettings index(folder, index_name.c_str(), ForeignSettings::Need::required);
  if (!index.has("weight_map") || !index.values()["weight_map"].is_object())
    refuse("{} lacks weight_map", index.file());
  std::map<std::string, ForeignWeights> shards;
  ForeignWeights all;
  for (const auto& [tensor, file] : index.values()["weight_map"].items()) {
    const std::string name = file.is_string() ? file.get<std::string>() : "";
    if (name.empty() || Path(name).filename() != name) {
      refuse("{} puts {} in {}, which is no file of this folder", index.file(), tensor, json_excerpt(file));
    }
    if (!shards.contains(name)) shards[name] = read(downloaded_file(folder, name.c_str()));
    if (!shards[name].tensors.contains(tensor))
      refuse("{} lacks {}, which {} puts there", (folder / name).string(), tensor, index_name);
    all.tensors[tensor] = shards[name].tensors[tensor];
  }
  return all;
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

double ForeignSettings::number(const std::string& key, double absent) const {
  if (!has(key)) return absent;
  require(values_->at(key).is_number(), key);
  return values_->at(key).get<double>();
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

bool ForeignFolder::has(const char* name) const { return std::filesystem::exists(path / name); }

int ForeignFolder::generation_count(const std::string& key, int absent) const {
  return ForeignSettings(path, "generation_config.json", ForeignSettings::Need::optional)
      .count(key, settings.count(key, absent));
}

const ForeignTensor* ForeignFolder::first_present(const std::vector<std::string>& names) const {
  for (const std::string& name : names) {
    if (weights.tensors.contains(name)) return &weights.tensors.at(name);
  }
  return nullptr;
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
  for (const auto& [name, read] : {std::pair<std::string, WeightsReader>{"model.safetensors", read_safetensors},
                                   {"pytorch_model.bin", read_torch_file}}) {
    if (std::filesystem::exists(folder / name)) return read(downloaded_file(folder, name.c_str()));
    if (std::filesystem::exists(folder / (name + ".index.json")))
      return read_shards(folder, name + ".index.json", read);
  }
  refuse(
      "{} has neither model.safetensors nor pytorch_model.bin, nor the .index.json of their shards. TensorFlow, Flax, "
      "ONNX and GGUF weights cannot be imported",
      folder.string());
}

}  // namespace heed
