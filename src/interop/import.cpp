#include "interop/import.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/error.hpp"
#include "base/log.hpp"
#include "checkpoint/model_folder.hpp"
#include "interop/importers/registry.hpp"
#include "models/shape.hpp"

namespace heed {
namespace {

ForeignSettings read_foreign_settings(const Path& folder) {
  if (!std::filesystem::is_directory(folder)) {
    refuse(
        "{} is not a folder. Download the model first, as with `hf download google-t5/t5-small --local-dir t5-small`",
        folder.string());
  }
  ForeignSettings settings(folder, "config.json", ForeignSettings::Need::required);
  if (settings.has("format_version")) refuse("{} is a heed model folder already", folder.string());
  return settings;
}

Importer importer_for(const ForeignSettings& settings) {
  const std::string type = settings.text("model_type", "missing");
  std::vector<std::string_view> known;
  for (const Importer& importer : importers()) {
    if (importer.model_type == type) return importer;
    known.push_back(importer.model_type);
  }
  refuse("{}: model_type is {}, and only `{}` can be imported", settings.file(), type, fmt::join(known, "`, `"));
}

// The tokenizer's own files say how it cuts text. The config records only its sizes, and that it has subwords.
TokenizerConfig describe_units(const Tokenizers& tokenizers) {
  TokenizerConfig config{.units = {.type = UnitType::unigram, .size = tokenizers.source().size()}};
  if (!tokenizers.share_vocabulary()) {
    config.source = config.units;
    config.target = UnitConfig{.type = UnitType::unigram, .size = tokenizers.target().size()};
  }
  return config;
}

}  // namespace

void import_model(const Path& folder, const Path& out, bool overwrite) {
  const ForeignSettings settings = read_foreign_settings(folder);
  const Importer importer = importer_for(settings);
  const ForeignFolder foreign{folder, settings, read_foreign_weights(folder)};
  auto [config, tokenizers, names] = importer.read(foreign);
  config.tokenizer = describe_units(tokenizers);
  foreign.check(config);
  const ParameterTable table = parameters_of(config.model, tokenizers.shape());
  RenamedWeights weights(foreign, names);
  weights.check_against(table);

  const ModelFolderWriter writer(out);
  if (writer.holds_run() && !overwrite) {
    refuse("{} already holds a model: add --overwrite to replace it, or choose another --out", out.string());
  }
  writer.start(config, tokenizers);
  writer.save_weights(table, weights, tokenizers);
  log::info("Imported a {}+{} layer Transformer with {} parameters into {}", config.model.encoder.layers,
            config.model.decoder.layers, table.count(), writer.name().string());
  const LanguageMarks& marks = tokenizers.parts().languages;
  if (!marks.empty()) {
    log::info("It translates {}; choose with --source-language and --target-language", marks.describe());
  } else if (config.data.languages.target.empty()) {
    log::info("The folder names no languages. If the model needs a prompt, give it with --source-prefix");
  }
}

}  // namespace heed
