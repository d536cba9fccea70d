#include "base/team_size.hpp"

#include <gtest/gtest.h>

#include <functional>

namespace heed {
namespace {

/// Returns the simulated seconds that `kernels` kernels take, each with `work` seconds for one thread.
/// stall(now, team) gives what each loses in waiting.
double simulate(int threads, int kernels, double work, const std::function<double(double, int)>& stall) {
  TeamSize size;
  double now = 0;
  for (int kernel = 0; kernel < kernels; ++kernel) {
    const int team = size.allowed(threads, now);
    const double end = now + work / team + stall(now, team);
    if (team > 1) size.record(team, now, end, work / team);
    now = end;
  }
  return now;
}

TEST(TeamSize, FreeCoresAreAllUsedForShortAndLongKernels) {
  for (const double work : {2e-5, 0.1}) {
    EXPECT_NEAR(simulate(4, 1000, work, [&](double, int) { return work / 4; }), 1000 * work / 2, 1e-6);
  }
}

TEST(TeamSize, TakenCoresCostLittleMoreThanTheirAbsence) {
  for (const auto& [threads, free] : {std::pair(2, 1), std::pair(16, 8), std::pair(16, 2)}) {
    const double seconds =
        simulate(threads, 1'000'000, 2e-5, [free = free](double, int team) { return team > free ? 4e-3 : 0; });
    EXPECT_LT(seconds, 1.03 * 20 / free);
  }
}

TEST(TeamSize, TheWholeTeamComesBackWhenTheCoresDo) {
  const double seconds =
      simulate(2, 1'000'000, 2e-5, [](double now, int team) { return now < 4 && team > 1 ? 4e-3 : 0; });
  // The first four or five seconds run at half speed.
  EXPECT_LT(seconds, 10 + 2.6);
}

TEST(TeamSize, RareStallsCostLittle) {
  double next = 0;
  const double seconds = simulate(2, 1'000'000, 2e-5, [&](double now, int /*team*/) {
    if (now < next) return 0.0;
    next = now + 0.5;
    return 2e-3;
  });
  EXPECT_LT(seconds, 1.02 * 10);
}

}  // namespace
}  // namespace heed
