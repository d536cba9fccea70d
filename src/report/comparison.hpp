#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "checkpoint/metrics_log.hpp"
#include "metrics/bleu_tokenizers.hpp"
#include "translate/pair_attention.hpp"

// What a report is made from.
namespace heed {

/// One set of translations, and what is known of the model behind it.
struct SystemRun {
  /// Such as "seed 2". Empty for a system's only run.
  std::string label;
  /// Its model folder or its file of translations.
  std::string origin;
  std::vector<std::string> translations;
  LearningCurves curves;
  /// Of the references, in nats for a piece.
  std::optional<double> loss;
  std::optional<double> entropy;
  /// Output pieces a second.
  std::optional<double> decoding_speed;
};

struct ComparedSystem {
  std::string name;
  /// Only those that finished.
  std::vector<SystemRun> runs;
  /// Why each of the others did not.
  std::vector<std::string> failures;
  std::optional<int64_t> parameters;
  /// Such as "training.learning_rate=0.002", if tuning chose it.
  std::string tuned;
  /// The first run's attention over Comparison::attended, forced to give the first reference.
  std::vector<PairAttention> attention;
};

struct Comparison {
  std::string test_name;
  /// Empty if unknown.
  std::vector<std::string> sources;
  References references;
  BleuTokenizer tokenizer = BleuTokenizer::v13a;
  /// The baseline comes first.
  std::vector<ComparedSystem> systems;
  /// Indices of the test sentences whose attention is shown.
  std::vector<size_t> attended;
  /// Whether the curves' seconds are multiplied by each run's threads, so that runs on fewer threads compare.
  bool time_by_thread = false;
  /// What a reader must know of how the systems were made.
  std::vector<std::string> notes;
};

}  // namespace heed
