#pragma once

#include <optional>
#include <string>
#include <vector>

#include "data/sentence_reader.hpp"
#include "metrics/bleu_tokenizers.hpp"
#include "translate/translator.hpp"

// Validation during training and `heed evaluate` both go through here, so their figures agree.
namespace heed {

/// Holds lines with their references. The lines are sources to translate, or a system's translations.
struct TestSet {
  /// Messages call the set by this name.
  std::string name;
  std::vector<SourceLine> lines;
  References references;
};

TestSet make_test_set(std::string name, std::span<const TextPair> pairs);

/// Reads the files as read_versions() does. Refuses empty files, and files of different lengths unless the surplus is
/// blank lines at the end.
std::vector<std::vector<TextVersion>> read_matching(std::span<const SentenceFile> files, const std::string& encoding);

/// Reads them by read_matching(). `role` says whether `file` has sources or a system's translations.
TestSet read_test_set(const Path& file, std::span<const Path> references, const std::string& encoding = {},
                      TextRole role = TextRole::source);

/// Reads the config's data.test, without the corpora that name other languages than `wanted`.
TestSet read_test_set(const Config& config, const Languages& wanted = {});

std::vector<std::string> texts_of(const TestSet& set);
/// Joins each line with its first reference.
std::vector<TextPair> pairs_of(const TestSet& set);

struct TestRun {
  /// Warnings about single lines are logged only if this is set.
  bool warn = true;
  ProgressCallback on_progress;
};

std::vector<std::string> translate_set(const TextTranslator& translator, const TestSet& set,
                                       const DecodeOptions& options, const TestRun& run = {});

/// Returns the cross-entropy of the first references, in nats for a piece, without label smoothing.
double measure_loss(const TextTranslator& translator, const TestSet& set, const TestRun& run = {});
/// Returns the same for each sentence, as its nats and its pieces.
std::vector<Statistics> sentence_losses(const TextTranslator& translator, const TestSet& set, const TestRun& run = {});

/// Picks the tokenizer that suits the references, with a notice unless it is the usual one.
BleuTokenizer pick_bleu_tokenizer(const References& references);

struct MetricOptions {
  std::optional<BleuTokenizer> tokenizer;
  bool lowercase = false;
};

struct NamedScore {
  /// This names the score in JSON.
  std::string key;
  std::string name;
  double value;
  std::string signature;
};

struct Evaluation {
  size_t sentences = 0;
  /// They are BLEU, chrF, chrF++ and TER.
  std::vector<NamedScore> scores;
  /// The loss is known only with a model.
  std::optional<double> loss;

  std::string table() const;
  std::string json() const;
};

Evaluation score_translations(std::span<const std::string> hypotheses, const References& references,
                              const MetricOptions& options);

}  // namespace heed
