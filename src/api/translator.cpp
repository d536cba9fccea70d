#include <algorithm>

#include "api/arguments.hpp"
#include "api/attention.hpp"
#include "api/loaded_model.hpp"
#include "backend/registry.hpp"
#include "base/log.hpp"
#include "checkpoint/model_files.hpp"
#include "document/files.hpp"
#include "evaluate/aligner.hpp"
#include "heed/heed.hpp"
#include "io/output_file.hpp"
#include "text/clean.hpp"

namespace heed::v1 {
namespace {

Precision precision_of(const LoadOptions& options) {
  if (options.precision.empty()) return options.int8 ? Precision::int8 : Precision::float32;
  for (const auto& [name, precision] : precision_names) {
    if (options.precision == name) return precision;
  }
  refuse("precision must be float32, int8, tf32 or bfloat16, not \"{}\"", options.precision);
}

DecodeOptions inner_options(const TranslateOptions& options, const Config& config) {
  SearchConfig search = config.decoding;
  search.beam = options.beam.value_or(std::max(search.beam, options.n_best));
  search.length_penalty = options.length_penalty.value_or(search.length_penalty);
  if (options.beam || options.length_penalty || options.n_best > 1) {
    Config changed = config;
    changed.decoding = search;
    check_config(changed);
  }
  return {.search = search,
          .n_best = options.n_best,
          .sentences = options.split_sentences ? Sentences::split : Sentences::as_learnt};
}

std::vector<TextPair> paired(const std::vector<std::string>& sources, const std::vector<std::string>& targets,
                             const Languages& languages) {
  if (sources.size() != targets.size()) {
    refuse("there are {} sources and {} targets; give one target for each source", sources.size(), targets.size());
  }
  check_utf8(sources, "sources");
  check_utf8(targets, "targets");
  std::vector<TextPair> pairs;
  pairs.reserve(sources.size());
  for (size_t index = 0; index < sources.size(); ++index)
    pairs.push_back({sources[index], targets[index], 0, languages});
  return pairs;
}

}  // namespace

struct Translator::State {
  std::shared_ptr<LoadedModel> model;
  Languages languages;

  const TextTranslator& translator() const { return model->translator(); }
};

Translator::Translator(const std::filesystem::path& model, const LoadOptions& options)
    : state_(std::make_shared<State>(
          State{std::make_shared<LoadedModel>(model, LoadSettings{.overrides = options.settings,
                                                                  .precision = precision_of(options),
                                                                  .threads = threads_for(options.threads),
                                                                  .device = &named_device(options.device),
                                                                  .text = {options.verbatim, options.protect},
                                                                  .aids = {options.glossary, options.memory}})})) {}

Translator Translator::for_languages(const std::string& source, const std::string& target) const {
  const Languages languages{source, target};
  state_->translator().check(languages);
  Translator directed = *this;
  directed.state_ = std::make_shared<State>(State{state_->model, languages});
  return directed;
}

std::vector<std::pair<std::string, std::string>> Translator::language_pairs() const {
  std::vector<std::pair<std::string, std::string>> pairs;
  for (const Languages& pair : state_->translator().language_pairs()) {
    if (!pair.source.empty() && !pair.target.empty()) pairs.emplace_back(pair.source, pair.target);
  }
  return pairs;
}

std::string Translator::translate(const std::string& line, const TranslateOptions& options) const {
  return translate_all({line}, options).front().text();
}

std::vector<Translation> Translator::translate_all(const std::vector<std::string>& lines,
                                                   const TranslateOptions& options) const {
  check_utf8(lines, "lines");
  std::vector<SourceLine> sources;
  sources.reserve(lines.size());
  for (const std::string& line : lines) {
    sources.push_back({.text = line, .number = std::ssize(sources) + 1, .languages = state_->languages});
  }
  const TextTranslator& translator = state_->translator();
  std::vector<Translation> results;
  for (TranslatedLine& line : translator.translate(sources, inner_options(options, translator.config()),
                                                   state_->model->watched(options.on_progress))) {
    Translation& result = results.emplace_back();
    result.warning = line.warning();
    result.from_memory = std::ranges::any_of(line.matches, &MemoryMatch::is_exact);
    for (Alternative& one : line.alternatives) result.hypotheses.push_back({std::move(one.text), one.score});
  }
  return results;
}

TranslatedDocument Translator::translate_document(const std::string& content, const std::string& name,
                                                  const DocumentSettings& settings) const {
  const TextTranslator& translator = state_->translator();
  const DocumentFormat* format =
      settings.format.empty() || settings.format == "auto" ? format_of_file(name) : &format_called(settings.format);
  if (format == nullptr) refuse("the name \"{}\" does not tell the document's format; give the format", name);
  Document document(content, *format, {name, translator.languages(state_->languages), settings.encoding});
  TranslatedDocument result{translated(document, translator, inner_options(settings.decoding, translator.config()),
                                       state_->languages, state_->model->watched(settings.on_progress))};
  for (const Passage* passage : document.passages()) {
    for (const std::string& warning : passage->warnings) result.warnings.push_back({passage->line, warning});
  }
  return result;
}

std::vector<DocumentWarning> Translator::translate_file(const std::filesystem::path& input,
                                                        const std::filesystem::path& output,
                                                        const DocumentSettings& settings) const {
  refuse_model_file(output, std::array{state_->translator().config().output});
  const std::string content = read_document(input);
  OutputFile file(output, std::array{input});
  TranslatedDocument result = translate_document(content, input.string(), settings);
  file.write(result.content);
  file.finish();
  return std::move(result.warnings);
}

std::vector<double> Translator::score(const std::vector<std::string>& sources, const std::vector<std::string>& targets,
                                      const ShareCallback& on_progress) const {
  std::vector<double> scores;
  for (const ScoredPair& pair :
       state_->translator().score(paired(sources, targets, state_->languages), state_->model->watched(on_progress))) {
    if (!pair.warning.empty()) log::warn("pair {}: {}", scores.size(), pair.warning);
    scores.push_back(pair.log_probability);
  }
  return scores;
}

SentenceAttention Translator::attention(const std::string& source, const std::string& target) const {
  const std::vector<TextPair> pairs = paired({source}, {target}, state_->languages);
  if (is_blank(source)) refuse("the source is blank; give a sentence");
  const TextTranslator& translator = state_->translator();
  return outer_attention(std::move(translator.attend(pairs, translator.config().decoding)[0]));
}

std::vector<Links> Translator::align(const std::vector<std::string>& sources, const std::vector<std::string>& targets,
                                     const Translator* reverse, const ShareCallback& on_progress) const {
  const std::vector<TextPair> pairs = paired(sources, targets, state_->languages);
  const Aligner aligner(state_->translator(), reverse != nullptr ? &reverse->state_->translator() : nullptr,
                        state_->languages);
  std::vector<Links> all;
  aligner.link(pairs, on_progress, [&](const WordLinks& links, const std::string& warning) {
    if (!warning.empty()) log::warn("pair {}: {}", all.size(), warning);
    all.emplace_back();
    for (const WordLink& link : links) all.back().emplace_back(link.source, link.target);
  });
  return all;
}

}  // namespace heed::v1
