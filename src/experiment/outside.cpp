#include "experiment/outside.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/error.hpp"
#include "evaluate/evaluation.hpp"
#include "experiment/names.hpp"
#include "io/json.hpp"
#include "report/markup.hpp"
#include "report/results_file.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

void check_group(const NamedFiles& system) {
  for (const Path& file : system.files) {
    for (const Path& earlier : std::span(system.files.data(), &file)) {
      if (std::error_code absent; !std::filesystem::equivalent(file, earlier, absent)) continue;
      refuse("--system {} has {} twice; give one file for each seed", system.name, file.string());
    }
  }
}

std::vector<double> read_sentence_scores(const Path& file, size_t sentences, const std::string& encoding) {
  std::vector<std::string> lines = read_lines(file, encoding);
  while (lines.size() > sentences && trim(lines.back()).empty()) lines.pop_back();
  std::vector<double> scores;
  for (const std::string& line : lines) {
    std::string_view text = trim(line);
    if (text.starts_with('+')) text.remove_prefix(1);
    double& score = scores.emplace_back();
    const auto [end, fault] = std::from_chars(text.begin(), text.end(), score);
    if (fault == std::errc() && end == text.end() && std::abs(score) < 1e15) continue;
    refuse("{}, line {}: {} is not a score; each line must hold one number and nothing else, such as 0.85",
           file.string(), scores.size(), json_string(abridged(line, 60)));
  }
  if (scores.size() != sentences) {
    refuse("{}, line {}: the file has {} scores, but the test set has {} sentences; give one for each", file.string(),
           std::min(scores.size(), sentences) + 1, scores.size(), sentences);
  }
  return scores;
}

void check_metric_names(const CompareOptions& options) {
  std::vector<std::string> keys{"bleu", "chrf", "ter", "loss"};
  for (const NamedFiles& scores : options.outside_scores) {
    const auto clashes = [&](const std::string& key) {
      return ascii_lowercase(key) == ascii_lowercase(scores.name) || is_taken_in_results(scores.name, key);
    };
    if (!is_metric_key(scores.name))
      refuse("--scores {}: a name has up to 40 letters, digits, \"_\" and \"-\", as in comet-22", scores.name);
    if (std::ranges::any_of(keys, clashes))
      refuse("--scores {}: the results already have a field of that name; choose another", scores.name);
    keys.push_back(scores.name);
  }
  if (std::ranges::count(keys, options.metric) == 0)
    refuse("--metric {}: choose {}, or a name that --scores gives", options.metric, fmt::join(keys, ", "));
  for (const std::string& name : options.lower_is_better) {
    if (std::ranges::count(options.outside_scores, name, &NamedFiles::name) == 0)
      refuse("--lower-is-better {}: give a name that --scores gives", name);
  }
}

/// Each of `texts` has the versions that a file holds, and the files are those of `groups`.
std::vector<ComparedSystem> systems_in(std::span<const NamedFiles> groups, std::span<std::vector<TextVersion>> texts) {
  std::vector<Path> unnamed;
  for (const NamedFiles& group : groups) {
    if (group.name.empty()) unnamed.push_back(group.files[0]);
  }
  const std::vector<std::string> names = names_of(unnamed);
  auto name = names.begin();
  auto text = texts.begin();
  std::vector<ComparedSystem> systems;
  for (const NamedFiles& group : groups) {
    if (group.name.empty()) {
      for (TextVersion& version : *text) {
        systems.push_back(
            {.name = text->size() == 1 ? *name : *name + ':' + version.author,
             .runs = {{.origin = group.files[0].string(), .translations = std::move(version.sentences)}}});
      }
      ++name;
      ++text;
      continue;
    }
    ComparedSystem& system = systems.emplace_back(ComparedSystem{.name = group.name});
    for (const Path& file : group.files) {
      if (text->size() > 1) refuse("{} holds several systems, so give it after --hypotheses", file.string());
      system.runs.push_back({.label = group.files.size() > 1 ? fmt::format("run {}", system.runs.size() + 1) : "",
                             .origin = file.string(),
                             .translations = std::move((*text++)[0].sentences)});
    }
  }
  return systems;
}

}  // namespace

NamedFiles parse_named_files(const std::string& text, std::string_view option) {
  const size_t equals = std::min(text.find('='), text.size());
  NamedFiles named{text.substr(0, equals)};
  for (size_t begin = equals + 1, end = 0; begin <= text.size(); begin = end + 1) {
    end = std::min(text.find(',', begin), text.size());
    named.files.emplace_back(trim(std::string_view(text).substr(begin, end - begin)));
  }
  if (named.name.empty() || named.files.empty() || std::ranges::any_of(named.files, &Path::empty))
    refuse("{} {}: write it as NAME=FILE,FILE...", option, text);
  return named;
}

std::vector<std::string> names_of(std::span<const Path> paths) {
  std::vector<std::string> names;
  for (const Path& path : paths) {
    const Path whole = std::filesystem::absolute(path).lexically_normal();
    names.push_back((whole.has_filename() ? whole : whole.parent_path()).string());
  }
  return distinct_endings(names, '/');
}

OutsideParts::OutsideParts(const CompareOptions& options) : options_(options) {
  check_metric_names(options);
  // All files are read as one set, which checks their lengths against each other.
  std::vector<SentenceFile> all;
  for (const NamedFiles& system : options.outside_systems) {
    check_group(system);
    for (const Path& path : system.files) all.push_back({path, TextRole::hypothesis});
  }
  const size_t outputs = all.size();
  for (const Path& path : options.references) all.push_back({path, TextRole::reference});
  if (!options.source.empty()) all.push_back({options.source, TextRole::source});
  if (all.empty()) return;
  std::vector<std::vector<TextVersion>> texts =
      all.size() > 1 ? read_matching(all, options.encoding) : read_versions(all, options.encoding);
  systems_ = systems_in(options.outside_systems, texts);
  if (options.references.empty()) return;

  test_.emplace(TestSet{.name = (options.source.empty() ? options.references[0] : options.source).string()});
  for (std::vector<TextVersion>& of_file : std::span(texts).subspan(outputs, options.references.size())) {
    for (TextVersion& reference : of_file) test_->references.push_back(std::move(reference.sentences));
  }
  if (options.source.empty()) return;
  for (std::string& line : texts.back()[0].sentences)
    test_->lines.push_back({.text = std::move(line), .number = std::ssize(test_->lines) + 1});
}

void OutsideParts::prepare_for(const TestSet& test) {
  const size_t sentences = test.references[0].size();
  for (const ComparedSystem& system : systems_) {
    if (system.runs[0].translations.size() == sentences) continue;
    refuse("{} has {} lines but {} has {}; they must match line for line", system.runs[0].origin,
           system.runs[0].translations.size(), test.name, sentences);
  }
  for (const NamedFiles& named : options_.outside_scores) {
    scores_.push_back({named.name, std::ranges::count(options_.lower_is_better, named.name) > 0});
    for (const Path& file : named.files)
      scores_.back().values.push_back(read_sentence_scores(file, sentences, options_.encoding));
  }
  tokenizer_ = options_.tokenizer ? *options_.tokenizer : pick_bleu_tokenizer(test.references);
  if (options_.frequencies.empty()) return;
  words_.emplace(tokenizer_);
  LineReader lines(options_.frequencies, options_.encoding);
  for (std::string line; lines.next(line);) words_->add(line);
}

Comparison OutsideParts::start(const TestSet& test) const {
  return {.test_name = test.name,
          .sources = texts_of(test),
          .references = test.references,
          .tokenizer = tokenizer_,
          .metric = options_.metric,
          .training_words = words_};
}

void OutsideParts::add_to(Comparison& comparison) const {
  for (const ComparedSystem& system : systems_) {
    if (std::ranges::count(comparison.systems, system.name, &ComparedSystem::name) > 0)
      refuse("two systems are named {}; give each its own name", system.name);
    comparison.systems.push_back(system);
  }
  for (Setting& setting : comparison.settings) {
    setting.values.resize(comparison.systems.size());
    setting.remarks.resize(comparison.systems.size());
  }
  std::vector<std::string> outputs;
  for (const ComparedSystem& system : comparison.systems) {
    for (const SystemRun& run : system.runs)
      outputs.push_back(system.name + (run.label.empty() ? "" : ", ") + run.label);
  }
  for (const OutsideScores& scores : scores_) {
    if (scores.values.size() == outputs.size()) continue;
    refuse("--scores {} has {} files, but there are {} outputs. Give one for each, in this order: {}", scores.name,
           scores.values.size(), outputs.size(), fmt::join(outputs, "; "));
  }
  comparison.outside_scores = scores_;
}

}  // namespace heed
