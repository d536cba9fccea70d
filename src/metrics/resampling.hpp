#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "metrics/metric.hpp"

// These measure how far scores, and differences between them, can be trusted. docs/statistics.md gives the method.
namespace heed {

inline constexpr double significance_level = 0.05;
inline constexpr int bootstrap_samples = 1000;
/// Difference::more_seeds looks no further than this many seeds in all.
inline constexpr int most_planned_seeds = 100;

/// Holds one run's score on the test set, and on resampled test sets.
struct Resampled {
  double score = 0;
  std::vector<double> samples;
  /// Two runs have the same digest for a sentence on which they score alike.
  std::vector<uint64_t> digests;
};

/// Test sets of one size get the same draws, which is what pairs the samples of two runs.
Resampled resample(const CorpusScore& metric, std::span<const Statistics> sentences, int samples = bootstrap_samples);

struct Estimate {
  double mean = 0;
  /// This is the standard deviation between runs, which is 0 for a single run.
  double spread = 0;
  /// These bound the 95% confidence interval.
  double low = 0;
  double high = 0;
};

/// Estimates a system's score from its runs with different seeds.
Estimate estimate_score(std::span<const Resampled> runs);

struct Difference {
  double value = 0;
  double low = 0;
  double high = 0;
  double p_value = 1;
  /// Only two single runs have this. It is sacreBLEU's paired bootstrap, which raises twice as many alarms as it says.
  std::optional<double> sacrebleu_p_value;
  /// Such a test would find a true difference of this size four times in five.
  double detectable = 0;
  /// With this many more seeds, a true difference of `value` would pass the corrected test four times in five. It is
  /// unknown for single runs, and if no number of seeds would do.
  std::optional<int> more_seeds;
};

struct TestDesign {
  /// Run i of one system belongs with run i of the other, as runs of one seed do.
  bool paired = false;
  /// This counts the tests that will be corrected together.
  size_t tests = 1;
};

/// Tests `system` minus `baseline`. The choice of sentences always counts, and with seeds so does the luck of training.
Difference test_difference(std::span<const Resampled> system, std::span<const Resampled> baseline,
                           const TestDesign& design = {});

/// Applies Holm's (1979) correction for making several tests. The results are in the order given.
std::vector<double> holm_corrected(std::span<const double> p_values);

}  // namespace heed
