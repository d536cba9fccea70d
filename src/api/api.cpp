#include <algorithm>

#include "backend/registry.hpp"
#include "base/error.hpp"
#include "base/log.hpp"
#include "checkpoint/model_files.hpp"
#include "config/config_file.hpp"
#include "document/files.hpp"
#include "evaluate/evaluation.hpp"
#include "heed/heed.hpp"
#include "io/output_file.hpp"
#include "text/unicode.hpp"
#include "train/train.hpp"
#include "translate/loading.hpp"

namespace heed::v1 {
namespace {

int threads_for(int wanted) {
  if (wanted < 0 || wanted > 1024) refuse("threads must be from 1 to 1024, or 0 for every core, not {}", wanted);
  return wanted == 0 ? available_cores() : wanted;
}

void check_utf8(const std::vector<std::string>& lines, const char* name) {
  for (size_t index = 0; index < lines.size(); ++index) {
    if (valid_utf8_prefix(lines[index]) < lines[index].size())
      refuse("{}[{}] is not UTF-8; convert it first", name, index);
  }
}

DecodeOptions inner_options(const TranslateOptions& options, Config config) {
  SearchConfig& search = config.decoding;
  search.beam = options.beam.value_or(std::max(search.beam, options.n_best));
  search.length_penalty = options.length_penalty.value_or(search.length_penalty);
  if (options.beam || options.length_penalty || options.n_best > 1) check_config(config);
  return {.search = search,
          .n_best = options.n_best,
          .sentences = options.split_sentences ? Sentences::split : Sentences::as_learnt};
}

}  // namespace

std::string version() { return HEED_VERSION; }

void set_log_level(LogLevel level) {
  if (level == LogLevel::info) return log::set_level(log::Level::info);
  log::set_level(level == LogLevel::warning ? log::Level::warning : log::Level::error);
}

struct Translator::State {
  std::shared_ptr<const TextTranslator> translator;
  Languages languages;
};

Translator::Translator(const std::filesystem::path& model, const LoadOptions& options)
    : state_(std::make_shared<State>(
          State{load_translator(model, {.overrides = options.settings,
                                        .precision = options.int8 ? Precision::int8 : Precision::float32,
                                        .threads = threads_for(options.threads),
                                        .device = &named_device(options.device),
                                        .text = {options.verbatim, options.protect},
                                        .aids = {options.glossary, options.memory}})})) {}

Translator Translator::for_languages(const std::string& source, const std::string& target) const {
  const Languages languages{source, target};
  state_->translator->check(languages);
  Translator directed = *this;
  directed.state_ = std::make_shared<State>(State{state_->translator, languages});
  return directed;
}

std::vector<std::pair<std::string, std::string>> Translator::language_pairs() const {
  std::vector<std::pair<std::string, std::string>> pairs;
  for (const Languages& pair : state_->translator->language_pairs()) {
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
  const TextTranslator& translator = *state_->translator;
  std::vector<Translation> results;
  for (TranslatedLine& line : translator.translate(sources, inner_options(options, translator.config()))) {
    Translation& result = results.emplace_back();
    result.warning = line.warning();
    result.from_memory = std::ranges::any_of(line.matches, &MemoryMatch::is_exact);
    for (Alternative& one : line.alternatives) result.hypotheses.push_back({std::move(one.text), one.score});
  }
  return results;
}

TranslatedDocument Translator::translate_document(const std::string& content, const std::string& name,
                                                  const DocumentSettings& settings) const {
  const TextTranslator& translator = *state_->translator;
  const DocumentFormat* format =
      settings.format.empty() || settings.format == "auto" ? format_of_file(name) : &format_called(settings.format);
  if (format == nullptr) refuse("the name \"{}\" does not tell the document's format; give the format", name);
  Document document(content, *format, {name, translator.languages(state_->languages), settings.encoding});
  TranslatedDocument result{translated(document, translator, inner_options(settings.decoding, translator.config()),
                                       state_->languages, settings.on_progress)};
  for (const Passage* passage : document.passages()) {
    for (const std::string& warning : passage->warnings) result.warnings.push_back({passage->line, warning});
  }
  return result;
}

std::vector<DocumentWarning> Translator::translate_file(const std::filesystem::path& input,
                                                        const std::filesystem::path& output,
                                                        const DocumentSettings& settings) const {
  refuse_model_file(output, std::array{state_->translator->config().output});
  const std::string content = read_document(input);
  OutputFile file(output, std::array{input});
  TranslatedDocument result = translate_document(content, input.string(), settings);
  file.write(result.content);
  file.finish();
  return std::move(result.warnings);
}

std::vector<double> Translator::score(const std::vector<std::string>& sources,
                                      const std::vector<std::string>& targets) const {
  if (sources.size() != targets.size()) {
    refuse("there are {} sources and {} targets; give one target for each source", sources.size(), targets.size());
  }
  check_utf8(sources, "sources");
  check_utf8(targets, "targets");
  std::vector<TextPair> pairs;
  pairs.reserve(sources.size());
  for (size_t index = 0; index < sources.size(); ++index) {
    pairs.push_back({sources[index], targets[index], 0, state_->languages});
  }
  std::vector<double> scores;
  for (const ScoredPair& pair : state_->translator->score(pairs)) {
    if (!pair.warning.empty()) log::warn("pair {}: {}", scores.size(), pair.warning);
    scores.push_back(pair.log_probability);
  }
  return scores;
}

Scores evaluate(const std::vector<std::string>& hypotheses, const std::vector<std::vector<std::string>>& references) {
  check_utf8(hypotheses, "hypotheses");
  for (const std::vector<std::string>& lines : references) check_utf8(lines, "a reference");
  const Evaluation evaluation = score_translations(hypotheses, references, {});
  const auto named = [&](const char* key) { return *std::ranges::find(evaluation.scores, key, &NamedScore::key); };
  return {named("bleu").value, named("chrf").value, named("ter").value, named("bleu").signature};
}

TrainResult train(const std::filesystem::path& config, const TrainOptions& options) {
  std::atomic<bool> stop = false;
  TrainerOptions inner{.device = &named_device(options.device), .threads = threads_for(options.threads), .stop = &stop};
  if (options.existing == TrainOptions::Existing::resume) inner.existing = ExistingRun::resume;
  if (options.existing == TrainOptions::Existing::overwrite) inner.existing = ExistingRun::overwrite;
  inner.on_progress = [&](const TrainingProgress& now) {
    if (!options.on_progress || now.phase != TrainingProgress::Phase::training || stop) return;
    stop = !options.on_progress({now.step, now.share_done, now.seconds_left, now.loss, now.tokens_a_second});
  };
  const Config settings = read_config(config, options.settings);
  const TrainingOutcome outcome = train_model(settings, inner);
  TrainResult result{
      .model = settings.output, .finished = outcome.ending != Ending::paused, .steps = outcome.record.step};
  if (outcome.record.best.step >= 0) {
    result.bleu = outcome.record.best.bleu;
    result.chrf = outcome.record.best.chrf;
  }
  return result;
}

}  // namespace heed::v1
