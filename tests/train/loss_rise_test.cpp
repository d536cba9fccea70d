#include "train/loss_rise.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace heed {
namespace {

using ::testing::HasSubstr;

std::string from_scratch(double first, double training, double validation) {
  return loss_rise_warning(first,
                           {.train = {{.step = 30, .loss = training}}, .valid = {{.step = 30, .loss = validation}}}, 5);
}

/// The first batch has a loss of 2, and so has the first validation.
std::string fine_tuned(double training, double validation) {
  return loss_rise_warning(
      2,
      {.train = {{.step = 30, .loss = training}}, .valid = {{.step = 0, .loss = 2}, {.step = 30, .loss = validation}}},
      5);
}

TEST(LossRise, NamesBothLossesAndTheKey) {
  EXPECT_THAT(from_scratch(6, 300, 652),
              ::testing::AllOf(HasSubstr("652.00, above the 6.00"), HasSubstr("training.learning_rate (5)")));
  EXPECT_THAT(from_scratch(6, 6.6, 6.1), HasSubstr("6.60, above the 6.00"));
  EXPECT_THAT(fine_tuned(5, 4), HasSubstr("4.00, above the 2.00"));
}

TEST(LossRise, IsNeitherNoiseNorOverfitting) {
  EXPECT_EQ(from_scratch(6, 6.1, 6.6), "");
  EXPECT_EQ(from_scratch(6, 0.9, 11), "");
  EXPECT_EQ(fine_tuned(2.6, 1.9), "");
  EXPECT_EQ(fine_tuned(1, 3), "");
}

TEST(LossRise, AnOlderRunIsMeasuredFromItsFirstLoggedLoss) {
  LearningCurves curves{.train = {{.step = 10, .loss = 7}, {.step = 20, .loss = 6.9}},
                        .valid = {{.step = 20, .loss = 7}}};
  EXPECT_EQ(loss_rise_warning(0, curves, 5), "");
  curves.train.back().loss = 40;
  EXPECT_THAT(loss_rise_warning(0, curves, 5), HasSubstr("above the 7.00"));
}

}  // namespace
}  // namespace heed
