#pragma once

#include <optional>
#include <string>
#include <vector>

#include "metrics/resampling.hpp"
#include "report/comparison.hpp"

// These hold a comparison's figures, and none of its sentences. Tables and charts are drawn from them alone, so
// results.json is enough to draw those again.
namespace heed {

struct JudgingMetric {
  /// This names the metric in JSON, and after --metric.
  std::string key;
  std::string name;
  std::string signature;
  bool lower_is_better = false;
  int decimals = 2;
};

struct Contrast : Difference {
  bool paired = false;
  double holm_p_value = 1;

  bool is_real() const { return holm_p_value < significance_level; }
};

struct MetricResult {
  Estimate estimate;
  /// This is against the baseline, so there is none for the baseline itself, or if either has no run.
  std::optional<Contrast> contrast;
  /// There is one for each of Results::length_groups.
  std::vector<double> by_length;
};

struct RunResult {
  std::string label;
  std::string origin;
  std::optional<uint64_t> seed;
  std::optional<int64_t> best_step;
  /// There is one for each of Results::metrics.
  std::vector<double> scores;
  std::optional<bool> converged;
  std::vector<LoggedPoint> validations;
};

/// The figures are means over the runs, and mean nothing if there is no run.
struct SystemResult {
  std::string name;
  std::string tuned;
  std::vector<RunResult> runs;
  std::vector<std::string> failures;
  /// There is one for each of Results::metrics.
  std::vector<MetricResult> metrics;
  /// These are by the main metric, against the baseline, for each of Results::length_groups.
  std::vector<Contrast> contrasts_by_length;
  /// These are F-measures, for each of Results::word_groups.
  std::vector<double> word_accuracy;
  std::optional<int64_t> parameters;
  std::optional<double> length_ratio;
  std::optional<double> best_step;
  std::optional<double> perplexity;
  std::optional<double> entropy;
  std::optional<double> training_speed;
  std::optional<double> training_minutes;
  std::optional<double> decoding_speed;
};

/// Holds the main metric of system `first` less that of `second`, which comes before it.
struct PairResult {
  size_t first = 0;
  size_t second = 0;
  Contrast contrast;
};

/// Bounds a length or a frequency, and counts the sentences or the words that have it.
struct Group {
  int64_t least = 0;
  std::optional<int64_t> most;
  int64_t members = 0;
};

struct Results {
  std::string version = HEED_VERSION;
  std::string test_name;
  size_t sentences = 0;
  /// They begin with BLEU, chrF and TER.
  std::vector<JudgingMetric> metrics;
  /// This indexes the metric that gives the verdicts.
  size_t main = 0;
  /// The baseline comes first.
  std::vector<SystemResult> systems;
  std::vector<PairResult> pairs;
  std::vector<Setting> settings;
  /// Length is in words, of the "source" or the "reference".
  std::string length_side;
  std::vector<Group> length_groups;
  /// Frequency is in the "training text" or the "references".
  std::string frequency_text;
  std::vector<Group> word_groups;
  /// These three are as in Comparison.
  bool time_by_thread = false;
  std::string training;
  std::vector<std::string> notes;

  const JudgingMetric& main_metric() const { return metrics[main]; }
};

}  // namespace heed
