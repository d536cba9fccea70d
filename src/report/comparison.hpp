#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "checkpoint/metrics_log.hpp"
#include "metrics/bleu_tokenizers.hpp"
#include "metrics/word_accuracy.hpp"
#include "translate/pair_attention.hpp"

// These hold all that is known of the compared systems, before any of it is scored.
namespace heed {

/// Holds one set of translations, and what is known of the model behind it.
struct SystemRun {
  /// The label is like "seed 2", or empty for a system's only run.
  std::string label;
  /// This names its model folder or its file of translations.
  std::string origin;
  std::vector<std::string> translations;
  LearningCurves curves;
  /// Only a run that an experiment trained has a seed. Runs of one seed start alike, and get the same batches.
  std::optional<uint64_t> seed;
  std::optional<int64_t> best_step;
  /// For each sentence, this has the loss of its reference in nats, and its pieces. Only a model has it.
  std::vector<Statistics> losses;
  std::optional<double> entropy;
  /// The speed is in output pieces a second.
  std::optional<double> decoding_speed;
};

struct ComparedSystem {
  std::string name;
  /// Only runs that finished are here.
  std::vector<SystemRun> runs;
  /// These say why each of the others did not.
  std::vector<std::string> failures;
  std::optional<int64_t> parameters;
  /// Tuning chose this setting, such as "training.learning_rate=0.002".
  std::string tuned;
  /// This is the first run's attention over Comparison::attended, when forced to give the first reference.
  std::vector<PairAttention> attention;
};

/// Holds a config key on which the systems differ. The lists have an entry for each system.
struct Setting {
  std::string key;
  /// Each is JSON, or is empty for a system without a config.
  std::vector<std::string> values;
  /// Each is "unused" if the key means nothing to that system, "followed" if its default moved with other keys, or
  /// empty.
  std::vector<std::string> remarks;
};

/// Holds scores that came from another program, or from people.
struct OutsideScores {
  std::string name;
  bool lower_is_better = false;
  /// The indices are [run][sentence], and the runs of all systems follow each other.
  std::vector<std::vector<double>> values;
};

struct Comparison {
  std::string test_name;
  /// This is empty if the sources are unknown.
  std::vector<std::string> sources;
  References references;
  BleuTokenizer tokenizer = BleuTokenizer::v13a;
  /// The baseline comes first.
  std::vector<ComparedSystem> systems;
  std::vector<Setting> settings;
  std::vector<OutsideScores> outside_scores;
  /// This is the key of the metric that gives the verdicts.
  std::string metric = "bleu";
  /// Losses compare only if the models have one tokenizer.
  bool shares_tokenizer = true;
  /// These count the words of the training text. Without them, those of the references are counted.
  std::optional<WordCounts> training_words;
  /// These index the test sentences whose attention is shown.
  std::vector<size_t> attended;
  /// If this is set, the curves' seconds are multiplied by each run's threads, so that runs on fewer threads compare.
  bool time_by_thread = false;
  /// These are sentences of the method, on how the systems were trained.
  std::string training;
  /// These tell a reader what to beware of.
  std::vector<std::string> notes;
};

}  // namespace heed
