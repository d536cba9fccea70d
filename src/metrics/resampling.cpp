#include "metrics/resampling.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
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

/// Holds a standard error and its degrees of freedom.
struct Uncertainty {
  double error;
  double degrees;

  double half_width(double tails) const { return error * student_critical_value(tails, degrees); }
  /// A test at `level` misses a true difference of this size one time in five.
  double detectable(double level) const { return half_width(level) + half_width(2 * 0.2); }
};

/// Holds the two parts of the variance of a mean over seeds and sentences.
struct Variances {
  double by_seeds;
  double seed_degrees;
  /// More seeds would not lower this part.
  double by_sentences;

  // The degrees of freedom are Satterthwaite's (1946). Seeds that happen to agree would make them too many, and false
  // alarms too frequent, so the seeds' part counts for more when it rests on few of them.
  Uncertainty together() const {
    const double raised = by_seeds * (1 + 6 / (seed_degrees * seed_degrees));
    const double share = raised > 0 ? raised / (raised + by_sentences) : 0;
    return {std::sqrt(by_seeds + by_sentences), seed_degrees / (share * share)};
  }
};

/// Both the seeds and the bootstrap see the residual variance, so it is taken out of the bootstrap's.
Variances variances_of(const RunSet& set) {
  return {set.seed_variance / set.count, set.count - 1,
          std::max(variance_of(set.samples) - set.residual_variance / set.count, 0.0)};
}

/// `samples` are those of the difference between two sets of runs that are independent of each other.
Variances variances_of(const Values& samples, const RunSet& more, const RunSet& fewer) {
  // A single run is taken to vary as the other system's runs do.
  const RunSet& known = fewer.count > 1 ? fewer : more;
  const double one = more.seed_variance / more.count;
  const double other = known.seed_variance / fewer.count;
  // Groups of one size may pool their variances even if those differ. Others need Welch's (1947) degrees of freedom.
  const bool pools = fewer.count == more.count || fewer.count == 1 || one + other == 0;
  const double degrees =
      pools ? more.count + fewer.count - 2
            : (one + other) * (one + other) / (one * one / (more.count - 1) + other * other / (fewer.count - 1));
  const double residual = more.residual_variance / more.count + known.residual_variance / fewer.count;
  return {one + other, degrees, std::max(variance_of(samples) - residual, 0.0)};
}

/// Only the sentences on which two runs differ say anything, so they give the degrees of freedom.
Uncertainty uncertainty_of(const Values& samples, const Resampled& one, const Resampled& other) {
  const auto sentences = static_cast<double>(one.digests.size());
  if (sentences == 1) return {std::abs(one.score - other.score), 1};
  const double differing = std::transform_reduce(one.digests.begin(), one.digests.end(), other.digests.begin(), 0.0,
                                                 std::plus(), std::not_equal_to());
  return {std::sqrt(variance_of(samples) * sentences / (sentences - 1)), std::max(differing - 1, 1.0)};
}

Difference judged(double value, const Uncertainty& uncertainty) {
  const double half = uncertainty.half_width(significance_level);
  return {.value = value,
          .low = value - half,
          .high = value + half,
          .p_value = value == 0 ? 1 : student_two_tails(value / uncertainty.error, uncertainty.degrees),
          .detectable = uncertainty.detectable(significance_level)};
}

/// `one_seed` is what the variances would be with one seed for each system.
std::optional<int> seeds_to_find(double value, const Variances& one_seed, int least, const TestDesign& design) {
  const double level = significance_level / static_cast<double>(design.tests);
  for (int seeds = least; seeds <= most_planned_seeds; ++seeds) {
    const Variances then{one_seed.by_seeds / seeds, (design.paired ? 1.0 : 2.0) * (seeds - 1), one_seed.by_sentences};
    const Uncertainty uncertainty = then.together();
    // No test detects less than 2.8 standard errors, and that is far quicker to check.
    if (2.8 * uncertainty.error < std::abs(value) && uncertainty.detectable(level) < std::abs(value)) return seeds;
  }
  return {};
}

/// The p-value is as sacreBLEU defines it, except that a tie is no evidence of a difference.
double bootstrap_p_value(Values differences, double observed) {
  for (double& difference : differences) difference = std::abs(difference);
  const double centre = mean_of(differences);
  const auto as_large = std::ranges::count_if(differences, [&](double d) { return d - centre >= std::abs(observed); });
  return static_cast<double>(as_large + 1) / static_cast<double>(differences.size() + 1);
}

}  // namespace

Resampled resample(const CorpusScore& metric, std::span<const Statistics> sentences, int samples) {
  Resampled result{.score = metric.score(sum(sentences))};
  Random random(sentences.size());
  Statistics total(sentences.front().size());
  for (int sample = 0; sample < samples; ++sample) {
    std::ranges::fill(total, 0);
    for (size_t draw = 0; draw < sentences.size(); ++draw) add_to(total, sentences[random.below(sentences.size())]);
    result.samples.push_back(metric.score(total));
  }
  for (const Statistics& sentence : sentences) {
    uint64_t& digest = result.digests.emplace_back();
    for (const double count : sentence) digest = mix(digest, std::bit_cast<uint64_t>(count));
  }
  return result;
}

Estimate estimate_score(std::span<const Resampled> runs) {
  const RunSet set(runs);
  if (runs.size() == 1) {
    const auto [low, high] = central_range(set.samples);
    return {set.mean, 0, std::min(low, set.mean), std::max(high, set.mean)};
  }
  const double half = variances_of(set).together().half_width(significance_level);
  return {set.mean, std::sqrt(set.seed_variance), set.mean - half, set.mean + half};
}

Difference test_difference(std::span<const Resampled> system, std::span<const Resampled> baseline,
                           const TestDesign& design) {
  const RunSet one(system);
  const RunSet other(baseline);
  const double value = one.mean - other.mean;
  const Values samples = each_minus(one.samples, other.samples);
  if (system.size() == 1 && baseline.size() == 1) {
    Difference difference = judged(value, uncertainty_of(samples, system[0], baseline[0]));
    difference.sacrebleu_p_value = bootstrap_p_value(samples, value);
    return difference;
  }

  expect(!design.paired || system.size() == baseline.size(), "paired systems have as many runs");
  std::vector<Resampled> gaps;
  for (size_t run = 0; design.paired && run < system.size(); ++run) {
    gaps.push_back({system[run].score - baseline[run].score, each_minus(system[run].samples, baseline[run].samples)});
  }
  const auto [fewer, more] = std::ranges::minmax(one, other, {}, &RunSet::count);
  const Variances now = design.paired ? variances_of(RunSet(gaps)) : variances_of(samples, more, fewer);
  Difference difference = judged(value, now.together());
  const Variances one_seed{now.by_seeds * 2 / (1 / one.count + 1 / other.count), 0, now.by_sentences};
  const auto had = static_cast<int>(fewer.count);
  if (const auto seeds = seeds_to_find(value, one_seed, had + 1, design)) difference.more_seeds = *seeds - had;
  return difference;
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
