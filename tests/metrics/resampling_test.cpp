#include "metrics/resampling.hpp"

#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <numeric>

#include "base/random.hpp"
#include "metrics/student.hpp"

namespace heed {
namespace {

struct SimulatedWorld {
  int seeds;
  /// These are standard deviations: of a whole run, of a run on one sentence, and of a system on one sentence.
  double by_seed;
  double by_sentence;
  double by_system = 1;
  /// Both systems' runs of one seed share luck of this size, and are then tested as pairs.
  double shared = 0;
  double true_gain = 0;
};

struct SimulatedTests {
  double alarms = 0;
  double detectable = 0;
};

/// The bootstrap's variance of a mean is known in closed form, so the scaled scores can stand for its samples. That
/// makes a simulation quick. benchmarks/false_alarms.cpp covers the resampling itself, on real outputs.
Resampled as_resampled(const std::vector<double>& scores) {
  const auto count = static_cast<double>(scores.size());
  Resampled run{.score = std::reduce(scores.begin(), scores.end()) / count};
  for (const double score : scores) {
    run.samples.push_back(run.score + (score - run.score) * std::sqrt(count - 1) / count);
    run.digests.push_back(std::bit_cast<uint64_t>(score));
  }
  return run;
}

SimulatedTests simulate_experiments(const SimulatedWorld& world, int experiments) {
  constexpr int sentences = 40;
  Random random(7);
  SimulatedTests totals;
  for (int experiment = 0; experiment < experiments; ++experiment) {
    std::vector<double> shared(world.seeds);
    for (double& luck : shared) luck = world.shared * random.normal();
    const auto runs_of = [&](double gain) {
      // Each system has sentences that suit it, whatever its seed.
      std::vector<double> suited(sentences);
      for (double& value : suited) value = gain + world.by_system * random.normal();
      std::vector<Resampled> runs;
      for (const double common : shared) {
        const double luck = common + world.by_seed * random.normal();
        std::vector<double> scores = suited;
        for (double& score : scores) score += luck + world.by_sentence * random.normal();
        runs.push_back(as_resampled(scores));
      }
      return runs;
    };
    const std::vector<Resampled> baseline = runs_of(0);
    const Difference difference = test_difference(runs_of(world.true_gain), baseline, {.paired = world.shared > 0});
    totals.alarms += difference.p_value < significance_level ? 1.0 / experiments : 0;
    totals.detectable += difference.detectable / experiments;
  }
  return totals;
}

TEST(Resampling, EqualSystemsRaiseFourToSixAlarmsInAHundred) {
  for (const SimulatedWorld& world : std::initializer_list<SimulatedWorld>{
           {1, 0, 3}, {3, 2, 2}, {3, 0, 4}, {5, 0.5, 3}, {3, 0.3, 1, 1, 2}, {3, 0, 4, 0, 2}, {5, 0.2, 3, 1, 2}}) {
    // The standard error of so many experiments is 0.003.
    EXPECT_NEAR(simulate_experiments(world, 5000).alarms, 0.05, 0.01)
        << world.seeds << " seeds, spread " << world.by_seed << ", shared " << world.shared;
  }
}

TEST(Resampling, TheDetectableDifferenceIsFoundAboutFourTimesInFive) {
  for (SimulatedWorld world : std::initializer_list<SimulatedWorld>{{1, 0, 3}, {4, 1, 3}, {4, 1, 3, 1, 5}}) {
    world.true_gain = simulate_experiments(world, 500).detectable;
    EXPECT_NEAR(simulate_experiments(world, 500).alarms, 0.8, 0.08) << world.seeds << " seeds";
  }
}

std::vector<Resampled> runs_scoring(std::initializer_list<double> scores) {
  std::vector<Resampled> runs;
  for (const double score : scores) runs.push_back(as_resampled({score, score}));
  return runs;
}

// These are the sleep data of Student (1908), for which R's t.test gives the p-values.
TEST(Resampling, WithoutNoiseFromSentencesTheTestsAreStudents) {
  const auto first = runs_scoring({0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0});
  const auto second = runs_scoring({1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4});
  EXPECT_NEAR(test_difference(second, first, {.paired = true}).p_value, 0.002833, 1e-6);
  const Difference unpaired = test_difference(second, first);
  EXPECT_NEAR(unpaired.p_value, 0.07919, 1e-5);
  // The gap is 0.83 standard deviations, which power tables give 24 runs for.
  EXPECT_EQ(unpaired.more_seeds, 14);
  EXPECT_GT(test_difference(second, first, {.tests = 5}).more_seeds, 14);
}

TEST(Resampling, SeedsCannotSettleWhatTheSentencesLeaveOpen) {
  const std::vector<Resampled> system{as_resampled({5, -4}), as_resampled({5.1, -3.9})};
  EXPECT_EQ(test_difference(system, runs_scoring({0, 0.1})).more_seeds, std::nullopt);
}

TEST(Resampling, AFewSentencesThatDifferProveNothing) {
  std::vector<Statistics> baseline(1000, {0, 1});
  std::vector<Statistics> system = baseline;
  std::fill_n(system.begin(), 5, Statistics{1, 1});
  // By the sign test, five of five is as likely as 1 in 16.
  EXPECT_GT(
      test_difference(std::vector{resample(WeightedMean(), system)}, std::vector{resample(WeightedMean(), baseline)})
          .p_value,
      1.0 / 16);
}

TEST(Resampling, StudentsDistributionMatchesItsTables) {
  EXPECT_NEAR(student_critical_value(0.05, 1), 12.706, 1e-3);
  EXPECT_NEAR(student_critical_value(0.05, 4), 2.776, 1e-3);
  EXPECT_NEAR(student_critical_value(0.01, 30), 2.750, 1e-3);
  EXPECT_NEAR(student_critical_value(0.05, INFINITY), 1.960, 1e-3);
  // With two degrees of freedom there is a closed form.
  EXPECT_NEAR(student_two_tails(-1.5, 2), 1 - 1.5 / std::sqrt(2 + 1.5 * 1.5), 1e-6);
}

TEST(Resampling, HolmsCorrectionStepsDownAndNeverFalls) {
  using ::testing::DoubleEq;
  EXPECT_THAT(holm_corrected(std::vector{0.04, 0.01, 0.03, 0.9}),
              ::testing::ElementsAre(DoubleEq(0.09), DoubleEq(0.04), DoubleEq(0.09), DoubleEq(0.9)));
}

}  // namespace
}  // namespace heed
