#include "checkpoint/model_folder.hpp"

#include <stdexcept>

#include "base/error.hpp"
#include "checkpoint/checkpoints.hpp"
#include "io/lines.hpp"
#include "models/shape.hpp"

namespace heed {
namespace {

namespace fs = std::filesystem;

Config read_folder_config(const Path& folder, const Overrides& overrides) {
  const Path file = folder / config_file_name;
  if (!fs::exists(file)) refuse("{} is not a model folder: it has no {}", folder.string(), config_file_name);
  if (!has_own_config(folder)) {
    refuse(
        "{} is not a heed model folder, or is damaged: its {} has no format_version. If it is a Hugging Face "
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

const Path& checked_destination(const Path& folder) {
  if (!has_own_config(folder)) refuse_others_files(present_name(folder));
  return folder;
}

// The kernel drops the locks with the process, so a killed run leaves none. The file's lock is seen by other machines
// too, and the folder's still holds if someone deletes that file.
OpenFile lock_folder(HeldFolder& folder) {
  folder.lock();
  OpenFile lock = OpenFile::for_appending(folder.path() / lock_file_name, OpenFile::IfMissing::create);
  if (!lock.try_lock()) folder.refuse_as_in_use();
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
        "{} is missing. Training writes it at the first validation; `heed train --resume` goes on with a stopped run, "
        "and rebuilds the file from a checkpoint if it was lost",
        weights.string());
  }
  SavedModel saved{config, read_tokenizers(config.output), std::make_unique<WeightsFile>(weights)};
  saved.weights->check_tokenizer(saved.tokenizers.fingerprint());
  if (config.model.shares_input_table() && !saved.tokenizers.share_vocabulary()) {
    refuse("{}: model.tie_embeddings needs one vocabulary, but the tokenizer has two vocabularies",
           config.output.string());
  }
  saved.weights->check_against(parameters_of(config.model, saved.tokenizers.shape()));
  return saved;
}

ModelFolderWriter::ModelFolderWriter(const Path& folder)
    : folder_(checked_destination(folder)), lock_(lock_folder(folder_)) {}

const Path& ModelFolderWriter::path() const {
  if (!fs::exists(folder_.path() / config_file_name)) {
    throw std::runtime_error(
        fmt::format("{} was deleted while heed was writing to its folder. Nothing more was saved; start again",
                    (name() / config_file_name).string()));
  }
  return folder_.path();
}

bool ModelFolderWriter::holds_run() const { return has_own_config(folder_.path()); }

// config.json is written first and never deleted, so after a kill at any point the files are still known as heed's.
void ModelFolderWriter::start(const Config& config, const Tokenizers& tokenizers) const {
  Checkpoints(folder_.path()).clear();
  for (const std::string& name : own_file_names()) {
    remove_file(folder_.path() / name);
    remove_file(folder_.path() / (name + ".partial"));
  }
  save_config(config);
  for (const auto& [name, bytes] : tokenizers.files()) write_file(path() / name, bytes);
}

void ModelFolderWriter::save_config(const Config& config) const {
  Config movable = config;
  movable.output = ".";
  write_file(folder_.path() / config_file_name, config_to_json(movable));
}

void ModelFolderWriter::save_weights(const ParameterTable& table, WeightSource& source,
                                     const Tokenizers& tokenizers) const {
  write_weights(path() / weights_file_name, table, source, tokenizers.fingerprint());
}

}  // namespace heed
