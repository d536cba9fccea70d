#include "train/optim/schedule.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace heed {
namespace {

Schedule schedule_of(ScheduleType type, Budget budget) {
  return {{.schedule = type, .warmup_steps = 100, .decay_share = 0.5F}, budget};
}

TEST(Schedule, RisesHoldsAndFallsWithoutWastingTheLastStep) {
  const Schedule schedule = schedule_of(ScheduleType::linear, {.steps = 1000});
  EXPECT_DOUBLE_EQ(schedule.rate_factor(1, 0), 0.01);
  EXPECT_DOUBLE_EQ(schedule.rate_factor(100, 0), 1);
  EXPECT_DOUBLE_EQ(schedule.rate_factor(501, 0), 1);
  EXPECT_DOUBLE_EQ(schedule.rate_factor(751, 0), 0.5);
  EXPECT_NEAR(schedule.rate_factor(1000, 0), 0.002, 1e-12);
}

TEST(Schedule, ShortRunsReachThePeak) {
  EXPECT_DOUBLE_EQ(schedule_of(ScheduleType::linear, {.steps = 20}).rate_factor(4, 0), 1);
  EXPECT_DOUBLE_EQ(schedule_of(ScheduleType::linear, {.steps = 1}).rate_factor(1, 0), 1);
  EXPECT_DOUBLE_EQ(schedule_of(ScheduleType::linear, {.seconds = 10}).rate_factor(3, 2), 1);
}

TEST(Schedule, FollowsTheBudgetThatEndsFirst) {
  const Schedule schedule = schedule_of(ScheduleType::linear, {.steps = 1000, .seconds = 100});
  EXPECT_DOUBLE_EQ(schedule.rate_factor(200, 75), 0.5);
  EXPECT_DOUBLE_EQ(schedule.rate_factor(751, 10), 0.5);
  EXPECT_DOUBLE_EQ(schedule.rate_factor(200, 150), 0);
}

TEST(Schedule, StepBudgetsIgnoreTheClock) {
  const Schedule schedule = schedule_of(ScheduleType::cosine, {.steps = 1000});
  for (const int step : {1, 50, 900}) EXPECT_EQ(schedule.rate_factor(step, 0), schedule.rate_factor(step, 1e6));
}

TEST(Schedule, HasEachShape) {
  const Budget budget{.steps = 1000};
  EXPECT_NEAR(schedule_of(ScheduleType::cosine, budget).rate_factor(876, 0), (1 - std::sqrt(0.5)) / 2, 1e-12);
  EXPECT_DOUBLE_EQ(schedule_of(ScheduleType::inverse_sqrt, budget).rate_factor(400, 0), 0.5);
  EXPECT_DOUBLE_EQ(schedule_of(ScheduleType::inverse_sqrt, budget).rate_factor(50, 0), 0.5);
  EXPECT_DOUBLE_EQ(schedule_of(ScheduleType::constant, budget).rate_factor(1000, 0), 1);
}

}  // namespace
}  // namespace heed
