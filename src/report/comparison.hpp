#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "checkpoint/metrics_log.hpp"
#include "metrics/bleu_tokenizers.hpp"
#include "translate/pair_attention.hpp"

// A report is made from these structs alone.
namespace heed {

/// Holds one set of translations, and what is known of the model behind it.
struct SystemRun {
  /// The label is like "seed 2", or empty for a system's only run.
  std::string label;
  /// This names its model folder or its file of translations.
  std::string origin;
  std::vector<std::string> translations;
  LearningCurves curves;
  /// The loss is that of the references, in nats for a piece.
  std::optional<double> loss;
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

struct Comparison {
  std::string test_name;
  /// This is empty if the sources are unknown.
  std::vector<std::string> sources;
  References references;
  BleuTokenizer tokenizer = BleuTokenizer::v13a;
  /// The baseline comes first.
  std::vector<ComparedSystem> systems;
  /// These index the test sentences whose attention is shown.
  std::vector<size_t> attended;
  /// If this is set, the curves' seconds are multiplied by each run's threads, so that runs on fewer threads compare.
  bool time_by_thread = false;
  /// These tell a reader how the systems were made.
  std::vector<std::string> notes;
};

}  // namespace heed
