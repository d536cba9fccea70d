#pragma once

#include <span>
#include <vector>

#include "metrics/metric.hpp"

// How far scores, and differences between them, can be trusted. docs/experiments.md gives the method.
namespace heed {

inline constexpr double significance_level = 0.05;

/// One run's score on the test set, and on resampled test sets.
struct Resampled {
  double score = 0;
  std::vector<double> samples;
};

/// Test sets of one size get the same draws, which is what pairs the samples of two runs.
Resampled resample(const Metric& metric, std::span<const Statistics> sentences, int samples = 1000);

struct Estimate {
  double mean = 0;
  /// The standard deviation between runs. 0 for a single run.
  double spread = 0;
  /// The 95% confidence interval.
  double low = 0;
  double high = 0;
};

/// Of a system, from its runs with different seeds.
Estimate estimate_score(std::span<const Resampled> runs);

struct Difference {
  double value = 0;
  double low = 0;
  double high = 0;
  double p_value = 1;
  /// The smallest true difference that such a test would find four times in five.
  double detectable = 0;
};

/// `system` minus `baseline`. Two single runs get the paired bootstrap; with seeds, their variance counts too.
Difference test_difference(std::span<const Resampled> system, std::span<const Resampled> baseline);

/// Holm's (1979) correction for making several tests, in the order given.
std::vector<double> holm_corrected(std::span<const double> p_values);

}  // namespace heed
