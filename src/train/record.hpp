#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "config/config.hpp"

namespace heed {

struct ValidationScores {
  /// The step is negative until there has been a validation.
  int64_t step = -1;
  double loss = 0;
  double bleu = 0;
  double chrf = 0;

  /// The lower loss breaks a tie, since BLEU can stay at 0 for a while.
  bool beat(const ValidationScores& other, ValidationMetric metric) const;
};

/// These are sums over the steps since the last line of metrics.jsonl.
struct LogInterval {
  int64_t tokens = 0;
  double total_loss = 0;
  double seconds = 0;
};

/// Records how far a run has come. With the TrainStep's state, it is all that a checkpoint holds.
struct RunRecord {
  int64_t step = 0;
  int64_t tokens = 0;
  double training_seconds = 0;
  double learning_rate = 0;
  /// This is the loss of the first batch, or 0 if the run began before that was recorded.
  double first_loss = 0;
  /// These count against max_minutes: the running time of every command so far, and how much of it came before the
  /// first step.
  double clock_seconds = 0;
  double clock_at_first_step = 0;
  LogInterval interval;

  int64_t validated_step = -1;
  ValidationScores best;
  int64_t validations_since_best = 0;

  int64_t corpus_fingerprint = 0;
  int64_t validation_fingerprint = 0;

  std::string to_json() const;
  /// Throws InputError for what to_json() did not write.
  static RunRecord from_json(std::string_view text);
};

}  // namespace heed
