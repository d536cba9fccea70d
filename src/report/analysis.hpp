#pragma once

#include <optional>
#include <string>
#include <vector>

#include "metrics/resampling.hpp"
#include "report/comparison.hpp"

namespace heed {

struct MetricResult {
  Estimate estimate;
  /// One for each run.
  std::vector<double> scores;
  /// From the baseline. None for the baseline itself, or if it has no run.
  std::optional<Difference> difference;
  double holm_p_value = 1;

  /// The corrected test and the interval must agree, since the bootstrap's p-value alone is generous.
  bool is_real() const {
    return difference && holm_p_value < significance_level && (difference->low > 0 || difference->high < 0);
  }
};

/// Of a system that has a run. The optional figures are means over its runs.
struct SystemResult {
  MetricResult bleu;
  MetricResult chrf;
  MetricResult ter;
  std::optional<double> perplexity;
  std::optional<double> entropy;
  std::optional<double> training_speed;
  std::optional<double> training_minutes;
  std::optional<double> decoding_speed;
  /// For each of Analysis::length_groups.
  std::vector<double> bleu_by_length;
  /// The first run's chrF on each sentence.
  std::vector<double> sentence_scores;
  /// Indices of the runs that were still improving when they ended.
  std::vector<size_t> unconverged;
};

struct LengthGroup {
  int shortest;
  int longest;
  std::vector<size_t> sentences;
};

struct Analysis {
  /// One for each system. None for one without a run.
  std::vector<std::optional<SystemResult>> results;
  /// By the words of the source, or of the reference if the source is unknown.
  std::vector<LengthGroup> length_groups;
  /// The sentences on which the systems differ most, in that order.
  std::vector<size_t> contested;
  std::string bleu_signature;
  std::string chrf_signature;
  std::string ter_signature;
};

Analysis analyse(const Comparison& comparison);

/// Words, where each Chinese or Japanese character counts as one.
int length_in_words(std::string_view text);

/// A run has not converged if its validation loss fell by more than this over the second half of its steps.
inline constexpr double still_improving = 0.02;

/// Also true of a run with too few validations to tell, but not of a model with no training log.
bool had_not_converged(const LearningCurves& curves);

}  // namespace heed
