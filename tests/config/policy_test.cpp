#include <algorithm>
#include <stdexcept>
#include <type_traits>

#include "config/budget.hpp"
#include "config/keys/section.hpp"
#include "config/merge.hpp"
#include "config/schema.hpp"
#include "extending/config_key.hpp"
#include "support/configs.hpp"

namespace heed {
namespace {

template <typename... Arguments>
constexpr bool declares = std::is_invocable_v<const Section&, const char*, Arguments...>;

static_assert(declares<float*, Range, const char*, Policy> && declares<bool*, const char*, Policy>);
static_assert(!declares<float*, Range, const char*> && !declares<bool*, const char*>, "a key needs a policy");
static_assert(!declares<float*, const char*, Policy>, "a number needs a range");
static_assert(!std::is_default_constructible_v<Policy> && !std::is_default_constructible_v<Key>);
static_assert(!std::is_constructible_v<Policy, Resume, FineTune, Override, Identity, Role>, "a policy is whole");

TEST(Policy, TheExampleKeyIsDeclaredCheckedAndUsed) {
  example::ScalingConfig training;
  std::vector<Key> keys;
  example::scaling_keys({&keys, "training."}, training);
  const Key* key = find_key(keys, "training.gradient_scale");
  ASSERT_NE(key, nullptr);
  EXPECT_EQ(value_as_json(*key), "1");
  *std::get<float*>(key->field) = 0;
  EXPECT_FALSE(holds_accepted_value(*key));
  *std::get<float*>(key->field) = 0.5F;
  EXPECT_TRUE(holds_accepted_value(*key));
  EXPECT_EQ(example::scaled_gradient(training, 3), 1.5F);
}

TEST(Policy, AChoiceCannotBeExportedWholesale) {
  std::string name;
  std::vector<Key> keys;
  const Section key{&keys, ""};
  EXPECT_THROW(key("kind", one_of(name, {"a"}), "", policy::model_size), std::logic_error);
}

TEST(Policy, WhatTheWeightsDependOnHasABearingOnExport) {
  Config config;
  for (const Key& key : keys_of(config)) {
    if (key.policy.fine_tune != FineTune::must_match) continue;
    EXPECT_NE(key.policy.exporting, Export::no_effect) << key.name;
  }
}

Config paused_run(Overrides settings = {}) {
  settings.emplace_back("training.max_epochs=7");
  return config_with(settings);
}

TEST(Policy, ResumingRefusesOnlyWhatTheCheckpointCannotFollow) {
  for (const std::string change : {"seed=2", "model.dim=64", "model.decoder.attention.score=dot", "tokenizer.size=9",
                                   "training.optimizer=adam", "training.batch_tokens=9"}) {
    EXPECT_THAT(refusal_of([&] { resumed_config(config_with({change}), paused_run()); }),
                HasSubstr(change.substr(0, change.find('=')) + " has changed"));
  }
  for (const std::string change : {"model.dropout=0.5", "model.word_dropout=0.5", "tokenizer.sampling=0.5",
                                   "training.learning_rate=1", "decoding.beam=1", "data.max_length=9"}) {
    EXPECT_THAT(log_of([&] { resumed_config(config_with({change}), paused_run()); }),
                HasSubstr(change.substr(0, change.find('=')) + " changes"));
  }
  for (const char* change : {"output=a", "data.train=a", "data.cache=a", "tokenizer.model=a", "trained_length=9"}) {
    EXPECT_THAT(log_of([&] { resumed_config(config_with({change}), paused_run()); }), IsEmpty()) << change;
  }
}

TEST(Policy, ABudgetIsReplacedWhole) {
  EXPECT_EQ(resumed_config(config_with({"training.max_steps=9"}), paused_run()).training.max_epochs, 0);
  const Config same = resumed_config(config_with({"training.max_steps=9"}), paused_run({"training.max_steps=9"}));
  EXPECT_EQ(same.training.max_epochs, 7);
  EXPECT_THAT(refusal_of([] { resumed_config(config_with({"training.max_epochs=0"}), paused_run()); }),
              HasSubstr("needs a budget"));

  Config cleared = paused_run({"training.max_minutes=2"});
  EXPECT_FALSE(have_same_budget(cleared, paused_run()));
  clear_budget(cleared);
  EXPECT_FALSE(has_budget(cleared));
}

TEST(Policy, ATrainedModelTakesOnlyUsageKeys) {
  Config model = config_with({"decoding.length_penalty=2"});
  adopt_usage_keys(model, config_with({"decoding.beam=2", "data.test=t", "model.dim=8", "training.patience=3"}));
  std::vector<std::string> changed;
  for (const ConfigDifference& difference : config_differences(Config(), model)) changed.push_back(difference.key);
  EXPECT_THAT(changed, ElementsAre("data.test", "decoding.beam", "decoding.length_penalty"));
  for (const char* change : {"model.dropout=0.5", "model.norm=post", "tokenizer.sampling=0.5", "tokenizer.model=a"}) {
    EXPECT_THAT(refusal_of([&] { check_model_overrides(Config(), config_with({change}), "m"); }),
                HasSubstr("cannot change"));
  }
  EXPECT_NO_THROW(check_model_overrides(Config(), config_with({"decoding.beam=2", "training.patience=3"}), "m"));
}

TEST(Policy, FineTuningTakesTheBaseModelsNoiseButNotItsSampling) {
  const Config base = config_with({"model.word_dropout=0.5", "tokenizer.sampling=0.5", "training.patience=3"});
  const Config tuning = fine_tuning_config(config_with({"training.init_from=base"}), base);
  EXPECT_EQ(tuning.model.word_dropout, 0.5F);
  EXPECT_EQ(tuning.tokenizer.sampling, 0);
  EXPECT_EQ(tuning.training.patience, 0);
}

TEST(Policy, AFolderOfFormatOneGetsTheLayersThatItWasTrainedWith) {
  const Path file = source_path("tests/checkpoint/formats/version-1/transformer/config.json");
  const std::string written = config_to_json(read_config(file));
  for (const char* key : {R"("norm_type": "layer")", R"("normalizer": "softmax")"}) {
    EXPECT_THAT(read_file(file), ::testing::Not(HasSubstr(key)));
    EXPECT_THAT(written, HasSubstr(key));
  }
  for (const char* name : {"model.norm_type", "model.encoder.self_attention.normalizer",
                           "model.decoder.self_attention.normalizer", "model.decoder.attention.normalizer"}) {
    EXPECT_THAT(refusal_of([&] { config_with({fmt::format("{}=?", name)}); }), HasSubstr("must be one of")) << name;
  }
}

}  // namespace
}  // namespace heed
