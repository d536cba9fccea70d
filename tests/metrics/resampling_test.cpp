#include "metrics/resampling.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "base/random.hpp"
#include "metrics/student.hpp"

namespace heed {
namespace {

/// The mean of one number for each sentence, so that a simulation knows the truth.
class MeanMetric final : public Metric {
 public:
  std::string name() const override { return "mean"; }
  double score(const Statistics& total) const override { return total[0] / total[1]; }

 private:
  std::string settings() const override { return ""; }
  Statistics measure(std::string_view /*hypothesis*/, std::span<const std::string_view> /*references*/) const override {
    return {};
  }
};

struct SimulatedWorld {
  int seeds;
  /// Standard deviations: of a whole run, and of a run on one sentence.
  double by_seed;
  double by_sentence;
  double true_gain = 0;
};

struct SimulatedTests {
  double alarms = 0;
  double detectable = 0;
};

SimulatedTests simulate_experiments(const SimulatedWorld& world) {
  constexpr int experiments = 400;
  constexpr int sentences = 30;
  Random random(7);
  SimulatedTests totals;
  for (int experiment = 0; experiment < experiments; ++experiment) {
    std::vector<double> ease(sentences);
    for (double& value : ease) value = 30 + 10 * random.normal();
    const auto runs_of = [&](double gain) {
      // Each system has sentences that suit it, whatever its seed.
      std::vector<double> suited = ease;
      for (double& value : suited) value += gain + random.normal();
      std::vector<Resampled> runs;
      for (int seed = 0; seed < world.seeds; ++seed) {
        const double luck = world.by_seed * random.normal();
        std::vector<Statistics> scores;
        scores.reserve(sentences);
        for (const double value : suited) scores.push_back({value + luck + world.by_sentence * random.normal(), 1});
        runs.push_back(resample(MeanMetric(), scores, 100));
      }
      return runs;
    };
    const std::vector<Resampled> baseline = runs_of(0);
    const Difference difference = test_difference(runs_of(world.true_gain), baseline);
    totals.alarms += difference.p_value < significance_level ? 1.0 / experiments : 0;
    totals.detectable += difference.detectable / experiments;
  }
  return totals;
}

TEST(Resampling, EqualSystemsRaiseAboutOneAlarmInTwenty) {
  for (const SimulatedWorld& world : {SimulatedWorld{3, 2, 2}, SimulatedWorld{3, 0, 4}, SimulatedWorld{5, 0.5, 3}}) {
    // The standard error of 400 experiments is 0.011.
    EXPECT_NEAR(simulate_experiments(world).alarms, 0.05, 0.03) << world.seeds << " seeds, spread " << world.by_seed;
  }
}

TEST(Resampling, TheDetectableDifferenceIsFoundAboutFourTimesInFive) {
  SimulatedWorld world{4, 1, 3};
  world.true_gain = simulate_experiments(world).detectable;
  EXPECT_NEAR(simulate_experiments(world).alarms, 0.8, 0.08);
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
