#include "train/recipe.hpp"

#include <gtest/gtest.h>

namespace heed {
namespace {

Config fitted_to_captions(Config config, int threads = 2) {
  fit_defaults(config, {.pairs = 29'000, .target_bytes = 2'000'000}, threads);
  return config;
}

TEST(Recipe, RegularisesMoreTheMoreOftenTheCorpusIsSeen) {
  const Config brief = fitted_to_captions({.training = {.max_epochs = 2}});
  const Config lengthy = fitted_to_captions({.training = {.max_epochs = 200}});
  EXPECT_FLOAT_EQ(brief.model.dropout, 0.1F);
  EXPECT_FLOAT_EQ(brief.training.weight_decay, 0.05F);
  EXPECT_FLOAT_EQ(lengthy.model.dropout, 0.3F);
  EXPECT_FLOAT_EQ(lengthy.training.weight_decay, 0.2F);
  const Config timed{.training = {.max_minutes = 10}};
  EXPECT_GT(fitted_to_captions(timed, 64).model.dropout, fitted_to_captions(timed, 1).model.dropout);
}

TEST(Recipe, LeavesGivenKeysAlone) {
  Config config{.model = {.dim = 512}, .training = {.max_epochs = 200}, .given = {"model.dropout"}};
  EXPECT_FLOAT_EQ(fitted_to_captions(config).model.dropout, 0.1F);
  EXPECT_FLOAT_EQ(fitted_to_captions(config).training.learning_rate, 0.002F);
  config.given.insert("training.learning_rate");
  EXPECT_FLOAT_EQ(fitted_to_captions(config).training.learning_rate, 0.004F);
}

TEST(Recipe, SetsABudgetIfThereIsNone) {
  EXPECT_EQ(fitted_to_captions({}).training.max_epochs, 23);
  const TrainingConfig tuning = fitted_to_captions({.model = {.dim = 512}, .training = {.init_from = "base"}}).training;
  EXPECT_EQ(tuning.max_epochs, 5);
  EXPECT_FLOAT_EQ(tuning.learning_rate, 1e-4F);
}

}  // namespace
}  // namespace heed
