#include "translate/loading.hpp"

#include "backend/registry.hpp"
#include "base/error.hpp"
#include "base/log.hpp"
#include "checkpoint/model_folder.hpp"

namespace heed {
namespace {

void choose_languages(const LoadSettings& options, SavedModel& model) {
  DataConfig& data = model.config.data;
  const LanguageMarks& marks = model.tokenizers.parts().languages;
  if (options.source_prefix && marks.tags.empty()) {
    if (!marks.empty() && !options.languages.target.empty()) {
      log::warn("--source-prefix replaces the model's own prompt, so it alone decides which language is written");
    }
    data.source_prefix = *options.source_prefix;
    data.languages = options.languages.or_else(data.languages);
    return;
  }
  const Direction usual{data.languages, options.source_prefix.value_or(data.source_prefix)};
  const Direction chosen = choose_direction(marks, usual, options.languages);
  data.languages = chosen.languages;
  data.source_prefix = chosen.prefix;
}

}  // namespace

std::unique_ptr<TextTranslator> load_translator(const Path& model, const LoadSettings& options) {
  std::vector<SavedModel> saved;
  saved.push_back(open_model(model, options.overrides));
  choose_languages(options, saved.front());
  TextConfig& text = saved.front().config.text;
  if (options.text.verbatim) text = {.verbatim = true};
  text.protect.insert(text.protect.end(), options.text.protect.begin(), options.text.protect.end());
  for (const Path& other : options.ensemble) {
    saved.push_back(open_model(other));
    if (saved.back().tokenizers.fingerprint() != saved.front().tokenizers.fingerprint()) {
      refuse(
          "{} and {} have different vocabularies, so they cannot form an ensemble; train both on one corpus with the "
          "same tokenizer settings, or name one tokenizer.model in both configs. To fine-tune without changing the "
          "vocabulary, set training.add_characters to false",
          model.string(), other.string());
    }
  }
  if (!options.output.empty()) {
    std::vector<Path> models = options.ensemble;
    models.push_back(model);
    for (const SavedModel& member : saved) models.push_back(member.config.output);
    refuse_model_file(options.output, models);
  }
  for (const Path& aid : {options.aids.glossary, options.aids.memory}) {
    std::error_code absent;
    if (std::filesystem::equivalent(aid, options.output, absent))
      refuse("{} is both an input and the output; choose another output", aid.string());
  }
  const Device& device = choose_device(options.device);
  const Precision precision = translating_precision(device, options.precision);
  std::vector<std::shared_ptr<const InferenceModel>> models;
  models.reserve(saved.size());
  for (const SavedModel& member : saved) {
    WithoutHeads weights(*member.weights, member.config.model,
                         models.empty() ? std::span(options.masked_heads) : std::span<const Head>());
    models.push_back(std::make_shared<InferenceModel>(member.config.model, member.tokenizers.shape(), weights,
                                                      precision, device, options.threads));
  }
  return std::make_unique<TextTranslator>(saved.front().config, saved.front().tokenizers, std::move(models),
                                          options.threads, options.aids);
}

}  // namespace heed
