#pragma once

#include <optional>
#include <string>
#include <vector>

#include "metrics/resampling.hpp"
#include "report/comparison.hpp"

namespace heed {

struct MetricResult {
  Estimate estimate;
  /// There is one score for each run.
  std::vector<double> scores;
  /// The difference is from the baseline, so there is none for the baseline itself, or if the baseline has no run.
  std::optional<Difference> difference;
  double holm_p_value = 1;

  /// The corrected test and the interval must agree, since the bootstrap's p-value alone is generous.
  bool is_real() const {
    return difference && holm_p_value < significance_level && (difference->low > 0 || difference->high < 0);
  }
};

/// Only a system with a finished run has a result. The optional figures are means over its runs.
struct SystemResult {
  MetricResult bleu;
  MetricResult chrf;
  MetricResult ter;
  std::optional<double> perplexity;
  std::optional<double> entropy;
  std::optional<double> training_speed;
  std::optional<double> training_minutes;
  std::optional<double> decoding_speed;
  /// There is one for each of Analysis::length_groups.
  std::vector<double> bleu_by_length;
  /// These are the first run's chrF on each sentence.
  std::vector<double> sentence_scores;
  /// These index the runs that were still improving when they ended.
  std::vector<size_t> unconverged;
};

struct LengthGroup {
  int shortest;
  int longest;
  std::vector<size_t> sentences;
};

struct Analysis {
  /// There is one for each system, which is empty if the system has no run.
  std::vector<std::optional<SystemResult>> results;
  /// Length is in words of the source, or of the reference if the source is unknown.
  std::vector<LengthGroup> length_groups;
  /// The systems differ most on these sentences, in this order.
  std::vector<size_t> contested;
  std::string bleu_signature;
  std::string chrf_signature;
  std::string ter_signature;
};

Analysis analyse(const Comparison& comparison);

/// Each Chinese or Japanese character counts as one word.
int length_in_words(std::string_view text);

/// A run has not converged if its validation loss fell by more than this over the second half of its steps.
inline constexpr double still_improving = 0.02;

/// This also holds for a run with too few validations to tell, but not for a model with no training log.
bool had_not_converged(const LearningCurves& curves);

}  // namespace heed
