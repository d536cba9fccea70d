#pragma once

#include <span>
#include <vector>

#include "metrics/metric.hpp"

// These measure how far scores, and differences between them, can be trusted. docs/experiments.md gives the method.
namespace heed {

inline constexpr double significance_level = 0.05;

/// Holds one run's score on the test set, and on resampled test sets.
struct Resampled {
  double score = 0;
  std::vector<double> samples;
};

/// Test sets of one size get the same draws, which is what pairs the samples of two runs.
Resampled resample(const Metric& metric, std::span<const Statistics> sentences, int samples = 1000);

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
  /// Such a test would find a true difference of this size four times in five.
  double detectable = 0;
};

/// Tests `system` minus `baseline`. Two single runs get the paired bootstrap; with seeds, their variance counts too.
Difference test_difference(std::span<const Resampled> system, std::span<const Resampled> baseline);

/// Applies Holm's (1979) correction for making several tests. The results are in the order given.
std::vector<double> holm_corrected(std::span<const double> p_values);

}  // namespace heed
