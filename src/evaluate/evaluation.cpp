#include "evaluate/evaluation.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/log.hpp"
#include "io/json.hpp"
#include "metrics/bleu.hpp"
#include "metrics/chrf.hpp"
#include "metrics/pitfalls.hpp"
#include "metrics/ter.hpp"
#include "text/clean.hpp"
#include "translate/line_warnings.hpp"

namespace heed {
namespace {

template <typename Result, typename Part>
void log_warnings(const TestSet& set, const std::vector<Result>& results, const Part& part) {
  LineWarnings warnings(set.name);
  for (size_t index = 0; index < results.size(); ++index)
    warnings.add(set.lines[index].number, std::invoke(part, results[index]));
  warnings.finish();
}

void match_lengths(std::span<const Path> paths, std::span<std::vector<std::string>> files) {
  const auto shortest = std::ranges::min_element(files, {}, &std::vector<std::string>::size);
  const Path& shortest_path = paths[shortest - files.begin()];
  const size_t count = shortest->size();
  for (size_t index = 0; index < files.size(); ++index) {
    const std::span surplus = std::span(files[index]).subspan(count);
    if (surplus.empty()) continue;
    if (count == 0 || !std::ranges::all_of(surplus, is_blank)) {
      refuse("{} has {} lines but {} has {}; they must match line for line", paths[index].string(), files[index].size(),
             shortest_path.string(), count);
    }
    log::info("{}: ignoring {} blank lines past the end of {}", paths[index].string(), surplus.size(),
              shortest_path.string());
    files[index].resize(count);
  }
  if (count == 0) refuse("{} and {} are empty, so there is nothing to score", paths[0].string(), paths[1].string());
}

}  // namespace

TestSet make_test_set(std::string name, std::span<const TextPair> pairs) {
  TestSet set{.name = std::move(name), .references = References(1)};
  for (const TextPair& pair : pairs) {
    set.lines.push_back({.text = pair.source, .number = pair.line, .languages = pair.languages});
    set.references[0].push_back(pair.target);
  }
  return set;
}

std::vector<std::vector<TextVersion>> read_matching(std::span<const SentenceFile> files, const std::string& encoding) {
  std::vector<std::vector<TextVersion>> versions = read_versions(files, encoding);
  std::vector<Path> paths;
  std::vector<std::vector<std::string>> firsts;
  for (size_t index = 0; index < files.size(); ++index) {
    paths.push_back(files[index].path);
    firsts.push_back(std::move(versions[index][0].sentences));
  }
  match_lengths(paths, firsts);
  for (size_t index = 0; index < files.size(); ++index) {
    for (TextVersion& version : versions[index]) version.sentences.resize(firsts[index].size());
    versions[index][0].sentences = std::move(firsts[index]);
  }
  return versions;
}

TestSet read_test_set(const Path& file, std::span<const Path> references, const std::string& encoding, TextRole role) {
  expect(!references.empty(), "a test set needs a reference");
  std::vector<SentenceFile> files{{file, role}};
  for (const Path& path : references) files.push_back({path, TextRole::reference});
  std::vector<std::vector<TextVersion>> versions = read_matching(files, encoding);
  if (role == TextRole::hypothesis && versions[0].size() > 1) {
    refuse("{} holds the translations of {} systems, such as \"{}\" and \"{}\"; `heed compare` scores them all",
           file.string(), versions[0].size(), versions[0][0].author, versions[0][1].author);
  }

  TestSet set{.name = file.string()};
  for (std::string& line : versions[0][0].sentences)
    set.lines.push_back({.text = std::move(line), .number = std::ssize(set.lines) + 1});
  for (std::vector<TextVersion>& of_file : std::span(versions).subspan(1)) {
    for (TextVersion& version : of_file) set.references.push_back(std::move(version.sentences));
  }
  return set;
}

TestSet read_test_set(const Config& config, const Languages& wanted) {
  if (config.data.test.empty()) {
    refuse("the config of {} has no data.test; give --source and --reference", config.output.string());
  }
  std::vector<CorpusConfig> corpora = config.data.test;
  std::erase_if(corpora, [&](const CorpusConfig& corpus) {
    const Languages own = corpus.languages.or_else(wanted);
    const Languages asked = wanted.or_else(own);
    return iso_code(own.source) != iso_code(asked.source) || iso_code(own.target) != iso_code(asked.target);
  });
  if (corpora.empty()) refuse("no corpus of data.test has those languages; give --source and --reference");
  const std::string name = corpora.size() == 1 ? corpus_name(corpora[0]) : "data.test";
  return make_test_set(name, read_pairs(corpora, config.data.languages, Split::test));
}

std::vector<std::string> texts_of(const TestSet& set) {
  std::vector<std::string> texts;
  texts.reserve(set.lines.size());
  for (const SourceLine& line : set.lines) texts.push_back(line.text);
  return texts;
}

std::vector<std::string> translate_set(const TextTranslator& translator, const TestSet& set,
                                       const DecodeOptions& options, const TestRun& run) {
  std::vector<TranslatedLine> results = translator.translate(set.lines, options, run.on_progress);
  if (run.warn) log_warnings(set, results, std::identity());
  std::vector<std::string> texts;
  texts.reserve(results.size());
  for (TranslatedLine& result : results) texts.push_back(std::move(result.alternatives.front().text));
  return texts;
}

std::vector<TextPair> pairs_of(const TestSet& set) {
  std::vector<TextPair> pairs;
  pairs.reserve(set.lines.size());
  for (size_t index = 0; index < set.lines.size(); ++index) {
    pairs.push_back({set.lines[index].text, set.references[0][index], 0, set.lines[index].languages});
  }
  return pairs;
}

std::vector<Statistics> sentence_losses(const TextTranslator& translator, const TestSet& set, const TestRun& run) {
  const std::vector<ScoredPair> results = translator.score(pairs_of(set), run.on_progress);
  if (run.warn) log_warnings(set, results, &ScoredPair::warning);
  std::vector<Statistics> losses;
  losses.reserve(results.size());
  for (const ScoredPair& result : results)
    losses.push_back({-result.log_probability, static_cast<double>(result.token_scores.size())});
  return losses;
}

double measure_loss(const TextTranslator& translator, const TestSet& set, const TestRun& run) {
  return WeightedMean().score(sum(sentence_losses(translator, set, run)));
}

BleuTokenizer pick_bleu_tokenizer(const References& references) {
  const BleuTokenizer tokenizer = suitable_bleu_tokenizer(references);
  if (tokenizer != BleuTokenizer::v13a) {
    log::info("the references are {}, so BLEU uses the {} tokenizer",
              tokenizer == BleuTokenizer::zh ? "Chinese" : "written without spaces", to_string(tokenizer));
  }
  return tokenizer;
}

Evaluation score_translations(std::span<const std::string> hypotheses, const References& references,
                              const MetricOptions& options) {
  Evaluation evaluation{.sentences = hypotheses.size()};
  const auto add = [&](const char* key, const Metric& metric) {
    evaluation.scores.push_back(
        {key, metric.name(), metric.corpus_score(hypotheses, references), metric.signature(references.size())});
  };
  const BleuTokenizer tokenizer = options.tokenizer ? *options.tokenizer : pick_bleu_tokenizer(references);
  add("bleu", Bleu({.tokenizer = tokenizer, .lowercase = options.lowercase}));
  add("chrf", Chrf({.lowercase = options.lowercase}));
  add("chrf_plus_plus", Chrf({.word_order = 2, .lowercase = options.lowercase}));
  add("ter", Ter());
  for (const std::string& pitfall : scoring_pitfalls(hypotheses, references, tokenizer)) log::warn("{}", pitfall);
  return evaluation;
}

std::string Evaluation::table() const {
  std::string text;
  for (const NamedScore& score : scores) {
    text += fmt::format("{:<10} {:7.2f}  {}\n", score.name, score.value, score.signature);
  }
  if (loss) text += fmt::format("{:<10} {:7.2f}  loss {:.4f} for a piece\n", "perplexity", std::exp(*loss), *loss);
  return text;
}

std::string Evaluation::json() const {
  OrderedJson object;
  for (const NamedScore& score : scores) object[score.key] = score.value;
  if (loss) {
    object["loss"] = *loss;
    object["perplexity"] = std::exp(*loss);
  }
  object["sentences"] = sentences;
  for (const NamedScore& score : scores) object[score.key + "_signature"] = score.signature;
  return json_text(object) + '\n';
}

}  // namespace heed
