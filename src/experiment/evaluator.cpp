#include "experiment/evaluator.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "base/log.hpp"
#include "base/progress_bar.hpp"
#include "experiment/caveats.hpp"
#include "experiment/names.hpp"
#include "models/shape.hpp"
#include "text/clean.hpp"
#include "translate/loading.hpp"

namespace heed {
namespace {

std::vector<size_t> written_pairs(const TestSet& test) {
  std::vector<size_t> indices;
  for (size_t index = 0; index < test.lines.size(); ++index) {
    if (!is_blank(test.lines[index].text) && !is_blank(test.references[0][index])) indices.push_back(index);
  }
  return indices;
}

// Picks a short, a middling and a long sentence.
std::vector<size_t> telling_sentences(const TestSet& test, std::vector<size_t> indices) {
  if (indices.empty()) return {};
  std::ranges::stable_sort(indices, {}, [&](size_t index) { return test.lines[index].text.size(); });
  std::vector<size_t> chosen;
  for (const size_t percentile : {20, 60, 95}) chosen.push_back(indices[indices.size() * percentile / 100]);
  chosen.erase(std::unique(chosen.begin(), chosen.end()), chosen.end());
  return chosen;
}

double count_pieces(const Tokenizer& tokenizer, std::span<const std::string> texts) {
  size_t pieces = 0;
  for (const std::string& text : texts) pieces += tokenizer.encode(clean_text(text)).size();
  return static_cast<double>(pieces);
}

std::optional<int64_t> best_step(const LearningCurves& curves, ValidationMetric metric) {
  ValidationScores best;
  for (const LoggedPoint& point : curves.valid) {
    const ValidationScores scores{std::llround(point.step), point.loss, point.bleu, point.chrf};
    if (scores.beat(best, metric)) best = scores;
  }
  return best.step >= 0 ? std::optional(best.step) : std::nullopt;
}

}  // namespace

Evaluator::Evaluator(const TestSet& test, const OutsideParts& outside, const CompareOptions& options,
                     const HeldFolder& out)
    : test_(test),
      outside_(outside),
      options_(options),
      out_(out),
      comparison_(outside.start(test)),
      for_entropy_(written_pairs(test_)) {
  constexpr size_t enough_for_entropy = 200;
  comparison_.attended = telling_sentences(test_, for_entropy_);
  for_entropy_.resize(std::min(for_entropy_.size(), enough_for_entropy));
}

ComparedSystem& Evaluator::add_system(const std::string& name) {
  comparison_.systems.push_back({.name = name});
  return comparison_.systems.back();
}

SystemRun& Evaluator::add_run(const Path& model, const std::string& label, const SearchConfig& search,
                              const Overrides& overrides) {
  ComparedSystem& system = comparison_.systems.back();
  log::info("testing {}{}", system.name, label.empty() ? "" : ", " + label);
  const auto translator = load_translator(
      model, {.overrides = overrides, .threads = options_.threads, .device = &named_device(options_.device)});
  const Config& config = translator->config();
  const Tokenizers& tokenizers = translator->tokenizers();
  SystemRun run{.label = label, .origin = config.output.string(), .curves = read_curves(config.output)};
  run.best_step = best_step(run.curves, config.training.metric);

  // The loss comes first, so that the timed pass finds the threads and their memory ready.
  run.losses = sentence_losses(*translator, test_, {.warn = false});
  const Stopwatch watch;
  run.translations = translate_set(*translator, test_, {.search = search}, {.warn = shapes_.empty()});
  const double seconds = watch.seconds();
  run.decoding_speed = count_pieces(tokenizers.target(), run.translations) / seconds;
  run.entropy = attention_entropy(translator->attend(pairs_at(for_entropy_), search));
  save_translations(run);

  if (system.runs.empty()) {
    system.parameters = parameters_of(config.model, tokenizers.shape()).count();
    system.attention = translator->attend(pairs_at(comparison_.attended), search);
    shapes_.push_back(config.model);
    for (const AttentionBlock& block : attention_blocks(config.model)) {
      if (block.config.score != "formula" || system.name.find(block.config.formula) != std::string::npos) continue;
      comparison_.notes.push_back(
          fmt::format("In {}, {}.formula is {}", system.name, block.key, clean_text(block.config.formula)));
    }
    tokenizers_.insert(tokenizers.fingerprint());
  }
  return system.runs.emplace_back(std::move(run));
}

std::vector<TextPair> Evaluator::pairs_at(std::span<const size_t> indices) const {
  std::vector<TextPair> pairs;
  pairs.reserve(indices.size());
  for (const size_t index : indices) {
    pairs.push_back({test_.lines[index].text, test_.references[0][index], 0, test_.lines[index].languages});
  }
  return pairs;
}

void Evaluator::save_translations(const SystemRun& run) {
  std::string name = fmt::format("{}-{}", comparison_.systems.size(), file_name_for(comparison_.systems.back().name));
  if (!run.label.empty()) name += "-" + file_name_for(run.label);
  std::string text;
  for (const std::string& line : run.translations) text += line + '\n';
  make_folders(out_.path() / "translations");
  write_file(*saved_.insert(out_.path() / "translations" / (name + ".txt")).first, text);
}

// An earlier comparison may have had other systems or more seeds. Files that the options name are the user's.
void Evaluator::remove_earlier_translations() const {
  const RE2 ours(R"(\d+-[a-z0-9_-]+\.txt)");
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(out_.path() / "translations", absent)) {
    const auto is_entry = [&](const Path& file) { return std::filesystem::equivalent(file, entry.path(), absent); };
    const auto names_entry = [&](const NamedFiles& named) { return std::ranges::any_of(named.files, is_entry); };
    const bool is_input = std::ranges::any_of(options_.outside_systems, names_entry) ||
                          std::ranges::any_of(options_.outside_scores, names_entry);
    if (!is_input && !saved_.contains(entry.path()) && RE2::FullMatch(entry.path().filename().string(), ours))
      remove_file(entry.path());
  }
}

Comparison Evaluator::finish(std::vector<Setting> settings, std::vector<std::string> notes) {
  remove_earlier_translations();
  comparison_.settings = std::move(settings);
  outside_.add_to(comparison_);
  comparison_.notes.insert(comparison_.notes.begin(), notes.begin(), notes.end());
  comparison_.shares_tokenizer = tokenizers_.size() <= 1;
  if (!comparison_.shares_tokenizer) {
    comparison_.notes.emplace_back(
        "The systems have different tokenizers, so what is counted by the piece does not compare: perplexity, loss, "
        "tokens a second and entropy.");
  }
  for (std::string& caveat : caveats_on_scores(shapes_)) comparison_.notes.push_back(std::move(caveat));
  return std::move(comparison_);
}

}  // namespace heed
