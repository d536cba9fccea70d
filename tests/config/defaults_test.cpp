#include "config/defaults.hpp"

#include <gtest/gtest.h>

#include "config/config_file.hpp"
#include "config/merge.hpp"
#include "models/shape.hpp"

namespace heed {
namespace {

constexpr CorpusSize captions{.pairs = 29'000, .target_bytes = 2'000'000, .alphabet = 100};
constexpr CorpusSize debates{.pairs = 2'000'000, .target_bytes = 340'000'000, .alphabet = 300};

Config config_of(const Overrides& settings) { return parse_config("{}", "c.json", settings, /*quiet=*/true); }

Config fitted(Config config, const CorpusSize& corpus = captions, int threads = 2) {
  config = with_fitted_defaults(config, {.corpus = corpus, .threads = threads, .flops_a_thread = 4e10});
  check_config(config);
  return config;
}

size_t weights_of(const Config& config) { return parameters_of(config.model, {8, 8}).count(); }

TEST(Recipe, RegularisesMoreTheMoreOftenTheCorpusIsSeen) {
  const Config brief = fitted({.training = {.max_epochs = 2}});
  const Config lengthy = fitted({.training = {.max_epochs = 400}});
  EXPECT_FLOAT_EQ(brief.model.dropout, 0);
  EXPECT_FLOAT_EQ(brief.model.word_dropout, 0);
  EXPECT_FLOAT_EQ(brief.training.weight_decay, 0.05F);
  EXPECT_FLOAT_EQ(lengthy.model.dropout, 0.3F);
  EXPECT_FLOAT_EQ(lengthy.model.word_dropout, 0.1F);
  EXPECT_FLOAT_EQ(lengthy.training.weight_decay, 0.2F);
  const Config timed{.training = {.max_minutes = 10}};
  EXPECT_GT(fitted(timed, captions, 64).model.dropout, fitted(timed, captions, 1).model.dropout);
}

TEST(Recipe, GivesOnlyAMuonTransformerARotaryEncoder) {
  EXPECT_EQ(fitted(config_of({})).model.positions, "rotary_encoder");
  for (const char* setting : {"model.positions=sinusoidal", "training.optimizer=adam", "model.encoder.type=cnn",
                              "model.decoder.type=rnn", "model.encoder.head_dim=5"}) {
    EXPECT_EQ(fitted(config_of({setting})).model.positions, "sinusoidal") << setting;
  }
  const Config tuning = config_of({"training.init_from=base", "training.optimizer=muon"});
  EXPECT_EQ(fitted(fine_tuning_config(tuning, config_of({}))).model.positions, "sinusoidal");
  Config compared = config_of({});
  keep_architecture(compared);
  EXPECT_EQ(fitted(compared).model.positions, "sinusoidal");
}

TEST(Recipe, LeavesGivenKeysAlone) {
  Config config{.model = {.dim = 512}, .training = {.max_epochs = 400}, .given = {"model.dropout"}};
  EXPECT_FLOAT_EQ(fitted(config).model.dropout, 0.1F);
  EXPECT_FLOAT_EQ(fitted(config).training.learning_rate, 0.002F);
  config.given.insert("training.learning_rate");
  EXPECT_FLOAT_EQ(fitted(config).training.learning_rate, 0.004F);
}

TEST(Recipe, StartsTheCosinesGainByTheLengths) {
  const auto gain = [](const Overrides& settings) {
    return with_tokenised_defaults(config_of(settings), {.long_sentence = 72}).model.decoder.attention.cosine_gain;
  };
  const std::string cosine = "model.decoder.attention.score=cosine";
  EXPECT_FLOAT_EQ(gain({cosine}), 12.32F);
  EXPECT_FLOAT_EQ(gain({cosine, "model.decoder.attention.cosine_gain=3"}), 3);
  EXPECT_FLOAT_EQ(gain({}), AttentionConfig().cosine_gain);
}

TEST(Recipe, SetsABudgetIfThereIsNone) {
  EXPECT_EQ(fitted({}).training.max_epochs, 23);
  const TrainingConfig tuning = fitted({.model = {.dim = 512}, .training = {.init_from = "base"}}).training;
  EXPECT_EQ(tuning.max_epochs, 5);
  EXPECT_FLOAT_EQ(tuning.learning_rate, 1e-4F);
}

TEST(Recipe, ALimitOfZeroIsNoBudget) {
  EXPECT_EQ(fitted(config_of({"training.max_epochs=0", "training.max_minutes=-0.0"})).training.max_epochs, 23);
  EXPECT_EQ(fitted(config_of({"training.max_steps=9"})).training.max_epochs, 0);
}

TEST(Recipe, FineTuningFitsNothingOfTheBaseModel) {
  const Config base = config_of({"model.dim=64", "model.dropout=0.25", "tokenizer.size=500"});
  const Config tuning =
      fitted(fine_tuning_config(config_of({"training.init_from=base", "training.max_minutes=1"}), base));
  EXPECT_TRUE(config_differences(base, tuning, "model.").empty());
  EXPECT_TRUE(config_differences(base, tuning, "tokenizer.").empty());
}

// The manual prints the initialisers, and identities are differences from them.
TEST(Recipe, TheInitialisersAgreeWithTheArchitecturesRules) {
  EXPECT_EQ(config_to_json(config_of({})), config_to_json(Config()));
}

TEST(Size, AFasterDeviceGetsALargerModel) {
  const Config timed = config_of({"training.max_minutes=10"});
  EXPECT_LT(fitted_size(timed, {debates, 2, 1e10})->dim, fitted_size(timed, {debates, 2, 1e13})->dim);
}

TEST(Recipe, ShortcutsAreForMuonFromNothing) {
  EXPECT_LT(fitted({}).training.output_share, 1);
  EXPECT_GT(fitted({}).training.embedding_norm, 0);
  EXPECT_EQ(fitted({.model = {.scale_embeddings = false}}).training.embedding_norm, 0);
  EXPECT_EQ(fitted(config_of({"model.decoder.type=rnn"})).training.embedding_norm, 0);
  for (const char* setting : {"training.optimizer=adam", "training.init_from=base"}) {
    const Config plain = fitted(config_of({setting}));
    EXPECT_EQ(plain.training.output_share, 1) << setting;
    EXPECT_EQ(plain.training.embedding_norm, 0) << setting;
    EXPECT_EQ(plain.model.word_dropout, 0) << setting;
  }
}

TEST(Size, GrowsWithTheTimeAsFarAsTheCorpusAllows) {
  for (const std::string type : {"transformer", "rnn"}) {
    const auto weights = [&](int minutes, const CorpusSize& corpus) {
      return weights_of(fitted(config_of({"training.max_minutes=" + std::to_string(minutes),
                                          "model.encoder.type=" + type, "model.decoder.type=" + type}),
                               corpus));
    };
    EXPECT_LT(weights(1, captions), weights(1000, captions)) << type;
    EXPECT_EQ(weights(1000, captions), weights(100'000, captions)) << type;
    EXPECT_LT(weights(100'000, captions), weights(100'000, debates)) << type;
  }
}

TEST(Size, AnRnnKeepsItsOneLayer) {
  const ModelConfig model = fitted(config_of({"training.max_minutes=1e6", "model.decoder.type=rnn"}), debates).model;
  EXPECT_EQ(model.dim, 512);
  EXPECT_EQ(model.encoder.layers, 6);
  EXPECT_EQ(model.encoder.ffn_dim, 1024);
  EXPECT_EQ(model.decoder.layers, 1);
}

TEST(Size, StaysIfPartOfItIsGivenOrTheBudgetIsNoTime) {
  for (const char* setting :
       {"model.dim=128", "model.encoder.layers=4", "model.decoder.heads=4", "model.encoder.ffn_dim=256",
        "model.decoder.attention.dim=0", "training.freeze=[\"encoder\"]", "training.max_minutes=0"}) {
    EXPECT_EQ(weights_of(fitted(config_of({"training.max_minutes=0.1", setting}))), weights_of({})) << setting;
  }
  Config brief = config_of({"training.max_minutes=0.1"});
  EXPECT_LT(weights_of(fitted(brief)), weights_of({}));
  keep_architecture(brief);
  EXPECT_EQ(weights_of(fitted(brief)), weights_of({}));
}

TEST(Size, KeepingItDoesNotBarFineTuning) {
  Config tuning = config_of({"training.init_from=base"});
  keep_architecture(tuning);
  EXPECT_EQ(fine_tuning_config(tuning, config_of({"model.dim=64"})).model.dim, 64);
}

TEST(Size, TheVocabularyGoesByTheCorpusAlone) {
  const auto size = [](const Overrides& settings, const CorpusSize& corpus) {
    return fitted(config_of(settings), corpus).tokenizer.units.size;
  };
  EXPECT_EQ(size({}, captions), 8000);
  EXPECT_EQ(size({}, debates), 29'000);
  EXPECT_EQ(size({"training.max_minutes=1", "model.decoder.type=rnn"}, debates), 29'000);
  EXPECT_EQ(size({}, {.pairs = 1000, .target_bytes = 50'000, .alphabet = 9000}), 13'000);
  EXPECT_EQ(size({"tokenizer.size=500"}, debates), 500);
  EXPECT_EQ(size({"tokenizer.type=word"}, debates), 8000);
}

}  // namespace
}  // namespace heed
