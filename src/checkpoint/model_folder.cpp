#include "checkpoint/model_folder.hpp"

#include <system_error>

#include "base/error.hpp"
#include "checkpoint/checkpoints.hpp"
#include "io/lines.hpp"
#include "models/shape.hpp"

namespace heed {
namespace {

namespace fs = std::filesystem;

// Goes by the text alone, so that a damaged config.json is still known as heed's.
bool has_own_config(const Path& folder) {
  const Path file = folder / config_file_name;
  if (!fs::is_regular_file(file)) return false;
  std::string text = read_file(file);
  std::erase(text, '\0');  // An editor may have saved it as UTF-16.
  return text.find("\"format_version\"") != std::string::npos;
}

// Lists every file that heed writes, except config.json and the checkpoints.
std::vector<std::string> own_file_names() {
  std::vector<std::string> names = Tokenizers::file_names();
  names.emplace(names.begin(), weights_file_name);
  names.emplace_back(metrics_file_name);
  names.emplace_back(curves_file_name);
  return names;
}

Config read_folder_config(const Path& folder, const Overrides& overrides) {
  const Path file = folder / config_file_name;
  if (!fs::exists(file)) refuse("{} is not a model folder: it has no {}", folder.string(), config_file_name);
  if (!has_own_config(folder)) {
    refuse(
        "{} is not a heed model folder, or is damaged: its {} has no format_version. If it is a Hugging Face Marian "
        "model, convert it with `heed import`",
        folder.string(), config_file_name);
  }
  const std::string text = read_text(file);
  Config config = parse_config(text, file, overrides);
  if (!overrides.empty()) check_model_overrides(parse_config(text, file), config, folder);
  config.output = fs::absolute(folder);
  return config;
}

void refuse_others_files(const Path& folder) {
  std::vector<std::string> names = own_file_names();
  names.emplace(names.begin(), config_file_name);
  for (const std::string& name : names) {
    if (!fs::exists(folder / name)) continue;
    refuse(
        "{} is in the way: a model folder needs that name, and heed replaces only files that it knows it wrote, "
        "even with --overwrite. Move the file, or choose another output folder",
        (folder / name).string());
  }
}

// The kernel drops the lock with the process, so a killed run leaves none. The file itself means nothing.
OpenFile claim_folder(const Path& folder) {
  if (fs::exists(folder) && !fs::is_directory(folder)) refuse("{} is a file, and a folder is needed", folder.string());
  if (!has_own_config(folder)) refuse_others_files(folder);
  std::error_code failure;
  fs::create_directories(folder, failure);
  if (failure) throw std::system_error(failure, "cannot create " + folder.string());

  OpenFile lock = OpenFile::for_appending(folder / ".lock", OpenFile::IfMissing::create);
  if (!lock.try_lock()) {
    refuse("{} is in use: another heed process is writing to it. Wait for it, or choose another output",
           folder.string());
  }
  return lock;
}

}  // namespace

Config read_model_config(const Path& model, const Overrides& overrides) {
  if (fs::is_directory(model)) return read_folder_config(model, overrides);
  if (!fs::exists(model))
    refuse("{} does not exist: give a model folder, or a config whose output is one", model.string());
  if (model.extension() == ".safetensors") refuse("{} holds only weights: give the model's folder", model.string());

  Config given = parse_config(read_text(model), model, overrides, /*quiet=*/true);
  if (given.output.empty()) refuse("{}: output is missing, so it names no model folder", model.string());
  if (!fs::exists(given.output / config_file_name)) {
    refuse("there is no model in {} yet: run `heed train {}` first", given.output.string(), model.string());
  }
  Config config = read_folder_config(given.output, {});
  adopt_usage_keys(config, given);
  return config;
}

Tokenizers read_tokenizers(const Path& folder) {
  NamedBytes files;
  for (const std::string& name : Tokenizers::file_names()) {
    if (fs::exists(folder / name)) files[name] = read_file(folder / name);
  }
  try {
    return Tokenizers::from_files(files);
  } catch (const InputError& error) {
    refuse("{}: {}", folder.string(), error.what());
  }
}

SavedModel open_model(const Path& model, const Overrides& overrides) {
  const Config config = read_model_config(model, overrides);
  const Path weights = config.output / weights_file_name;
  if (!fs::exists(weights)) {
    refuse(
        "{} is missing. Training writes it at the first validation; `heed train --resume` goes on with a stopped run",
        weights.string());
  }
  SavedModel saved{config, read_tokenizers(config.output), std::make_unique<WeightsFile>(weights)};
  saved.weights->check_tokenizer(saved.tokenizers.fingerprint());
  if (config.model.tie_embeddings == Tying::all && !saved.tokenizers.share_vocabulary()) {
    refuse("{}: model.tie_embeddings is `all`, but the tokenizer has two vocabularies", config.output.string());
  }
  saved.weights->check_against(parameters_of(config.model, saved.tokenizers.shape()));
  return saved;
}

ModelFolderWriter::ModelFolderWriter(Path folder) : folder_(std::move(folder)), lock_(claim_folder(folder_)) {}

bool ModelFolderWriter::holds_run() const { return has_own_config(folder_); }

// config.json is written first and never deleted, so after a kill at any point the files are still known as heed's.
void ModelFolderWriter::start(const Config& config, const Tokenizers& tokenizers) const {
  Checkpoints(folder_).clear();
  for (const std::string& name : own_file_names()) {
    fs::remove(folder_ / name);
    fs::remove(folder_ / (name + ".partial"));
  }
  save_config(config);
  for (const auto& [name, bytes] : tokenizers.files()) write_file(folder_ / name, bytes);
}

void ModelFolderWriter::save_config(const Config& config) const {
  Config movable = config;
  movable.output = ".";
  write_file(folder_ / config_file_name, config_to_json(movable));
}

void ModelFolderWriter::save_weights(const ParameterTable& table, WeightSource& source,
                                     const Tokenizers& tokenizers) const {
  write_weights(folder_ / weights_file_name, table, source, tokenizers.fingerprint());
}

}  // namespace heed
