#include "metrics/resampling.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "base/error.hpp"
#include "base/random.hpp"
#include "metrics/student.hpp"

namespace heed {
namespace {

using Values = std::vector<double>;

double mean_of(const Values& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double variance_of(const Values& values) {
  const double mean = mean_of(values);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return values.size() > 1 ? squares / static_cast<double>(values.size() - 1) : 0;
}

Values each_minus(Values values, const Values& others) {
  expect(values.size() == others.size(), "paired runs have as many samples");
  for (size_t i = 0; i < values.size(); ++i) values[i] -= others[i];
  return values;
}

/// Bounds the middle 95% of the samples.
std::pair<double, double> central_range(Values values) {
  std::ranges::sort(values);
  const size_t tail = values.size() / 40;
  return {values[tail], values[values.size() - 1 - tail]};
}

/// Takes a system's runs together.
struct RunSet {
  double count;
  double mean;
  /// Each is the mean over the runs on one resampled test set.
  Values samples;
  double seed_variance;
  /// This part of seed_variance comes from runs doing well on different sentences.
  double residual_variance = 0;

  explicit RunSet(std::span<const Resampled> runs) : count(static_cast<double>(runs.size())) {
    expect(!runs.empty(), "a system has a run");
    Values scores;
    samples.resize(runs[0].samples.size());
    for (const Resampled& run : runs) {
      scores.push_back(run.score);
      for (size_t i = 0; i < samples.size(); ++i) samples[i] += run.samples[i] / count;
    }
    mean = mean_of(scores);
    seed_variance = variance_of(scores);
    if (runs.size() == 1) return;
    for (const Resampled& run : runs) residual_variance += variance_of(each_minus(run.samples, samples)) / (count - 1);
  }
};

/// Holds a standard error and its degrees of freedom (Satterthwaite 1946).
struct Uncertainty {
  double error;
  double degrees;

  double half_width(double tails) const { return error * student_critical_value(tails, degrees); }
};

/// Both the seeds and the bootstrap see the residual variance, so it is taken out of the bootstrap's.
Uncertainty uncertainty_of(const Values& samples, std::span<const RunSet> sets) {
  double by_seeds = 0;
  double residual = 0;
  double inverse_degrees = 0;
  for (const RunSet& set : sets) {
    // A single run is taken to vary as the other system's runs do.
    const RunSet& known = set.count > 1 ? set : *std::ranges::max_element(sets, {}, &RunSet::count);
    const double part = known.seed_variance / set.count;
    by_seeds += part;
    residual += known.residual_variance / set.count;
    inverse_degrees += part * part / (known.count - 1);
  }
  if (const auto [least, most] = std::ranges::minmax_element(sets, {}, &RunSet::count); least->count == 1) {
    inverse_degrees = by_seeds * by_seeds / (most->count - 1);
  }
  const double variance = by_seeds + std::max(variance_of(samples) - residual, 0.0);
  return {std::sqrt(variance),
          inverse_degrees > 0 ? variance * variance / inverse_degrees : std::numeric_limits<double>::infinity()};
}

double detectable_with(const Uncertainty& uncertainty) {
  constexpr double missed = 0.2;
  return uncertainty.half_width(significance_level) + uncertainty.half_width(2 * missed);
}

/// The p-value is as sacreBLEU defines it, except that a tie is no evidence of a difference.
double bootstrap_p_value(Values differences, double observed) {
  for (double& difference : differences) difference = std::abs(difference);
  const double centre = mean_of(differences);
  const auto as_large = std::ranges::count_if(differences, [&](double d) { return d - centre >= std::abs(observed); });
  return static_cast<double>(as_large + 1) / static_cast<double>(differences.size() + 1);
}

}  // namespace

Resampled resample(const Metric& metric, std::span<const Statistics> sentences, int samples) {
  Resampled result{.score = metric.score(sum(sentences))};
  Random random(sentences.size());
  Statistics total(sentences.front().size());
  for (int sample = 0; sample < samples; ++sample) {
    std::ranges::fill(total, 0);
    for (size_t draw = 0; draw < sentences.size(); ++draw) add_to(total, sentences[random.below(sentences.size())]);
    result.samples.push_back(metric.score(total));
  }
  return result;
}

Estimate estimate_score(std::span<const Resampled> runs) {
  const RunSet set(runs);
  if (runs.size() == 1) {
    const auto [low, high] = central_range(set.samples);
    return {set.mean, 0, std::min(low, set.mean), std::max(high, set.mean)};
  }
  const double half = uncertainty_of(set.samples, {&set, 1}).half_width(significance_level);
  return {set.mean, std::sqrt(set.seed_variance), std::max(set.mean - half, 0.0), set.mean + half};
}

Difference test_difference(std::span<const Resampled> system, std::span<const Resampled> baseline) {
  const std::vector<RunSet> sets{RunSet(system), RunSet(baseline)};
  const double value = sets[0].mean - sets[1].mean;
  const Values samples = each_minus(sets[0].samples, sets[1].samples);
  if (system.size() == 1 && baseline.size() == 1) {
    const auto [low, high] = central_range(samples);
    const Uncertainty by_sentences{std::sqrt(variance_of(samples)), std::numeric_limits<double>::infinity()};
    return {value, std::min(low, value), std::max(high, value), bootstrap_p_value(samples, value),
            detectable_with(by_sentences)};
  }
  const Uncertainty uncertainty = uncertainty_of(samples, sets);
  const double half = uncertainty.half_width(significance_level);
  const double p_value = value == 0 ? 1 : student_two_tails(value / uncertainty.error, uncertainty.degrees);
  return {value, value - half, value + half, p_value, detectable_with(uncertainty)};
}

std::vector<double> holm_corrected(std::span<const double> p_values) {
  std::vector<size_t> order(p_values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t test) { return p_values[test]; });
  Values corrected(p_values.size());
  double largest = 0;
  for (size_t rank = 0; rank < order.size(); ++rank) {
    largest = std::max(largest, static_cast<double>(order.size() - rank) * p_values[order[rank]]);
    corrected[order[rank]] = std::min(largest, 1.0);
  }
  return corrected;
}

}  // namespace heed
