#include "base/os/running_clock.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>

namespace heed {
namespace {

TEST(RunningClock, ASleepCostsNoMoreThanOneGap) {
  std::atomic<double> now = 100;
  const RunningClock clock([&] { return now.load(); });
  now = 100.125;
  EXPECT_DOUBLE_EQ(clock.seconds(), 0.125);
  now = 3600;
  EXPECT_DOUBLE_EQ(clock.seconds(), 0.325);
  now = 3600.125;
  EXPECT_DOUBLE_EQ(clock.seconds(), 0.45);
}

TEST(RunningClock, ALongStepCountsWholeThoughNobodyAsksTheTime) {
  std::atomic<int> readings = 0;
  const RunningClock clock([&] { return 0.125 * std::min(readings++, 3); });
  while (readings < 4) std::this_thread::yield();
  EXPECT_DOUBLE_EQ(clock.seconds(), 0.375);
}

}  // namespace
}  // namespace heed
