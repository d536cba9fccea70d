#include "train/train.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <future>

#include "base/error.hpp"
#include "base/log.hpp"
#include "checkpoint/model_folder.hpp"
#include "evaluate/evaluation.hpp"
#include "support/files.hpp"
#include "train/memory.hpp"
#include "translate/loading.hpp"

namespace heed {
namespace {

class Trainer : public ::testing::Test {
 protected:
  void SetUp() override { log::set_level(log::Level::error); }
  void TearDown() override { log::set_level(log::Level::info); }

  Config config_for(const char* name) const {
    Config config = parse_config(R"({
      "data": {"train": {"source": "valid.en", "target": "valid.de"}},
      "tokenizer": {"size": 400},
      "model": {"dim": 16, "encoder": {"layers": 1, "ffn_dim": 16}, "decoder": {"layers": 1, "ffn_dim": 16}},
      "training": {"batch_tokens": 128, "max_steps": 6, "validate_every": 3},
      "decoding": {"beam": 2}})",
                                 testing::source_path("data/config.json"));
    config.output = scratch_.path() / name;
    config.data.cache = scratch_.path() / "cache";
    return config;
  }

  std::string weights_of(const char* name) const { return read_file(scratch_.path() / name / weights_file_name); }

 private:
  testing::ScratchFolder scratch_;
};

TEST_F(Trainer, RunsInOneProcessLeaveEachOtherAlone) {
  const auto run = [&](const char* name) { return train_model(config_for(name), {.threads = 1}); };
  auto other = std::async(std::launch::async, run, "beside");
  run("together");
  EXPECT_EQ(other.get().ending, Ending::max_steps);
  run("alone");
  EXPECT_TRUE(weights_of("beside") == weights_of("alone"));
  EXPECT_TRUE(weights_of("together") == weights_of("alone"));
}

TEST_F(Trainer, AValidationThatIsCutShortIsRepeatedOnResume) {
  const TrainingOutcome unbroken = train_model(config_for("unbroken"), {.threads = 2});
  for (const int64_t step : {3, 6}) {
    std::atomic<bool> stop = false;
    const auto raise = [&](const TrainingProgress& now) {
      if (now.phase == TrainingProgress::Phase::validating && now.step == step) stop = true;
    };
    const TrainingOutcome paused = train_model(
        config_for("broken"), {.threads = 2, .existing = ExistingRun::resume, .stop = &stop, .on_progress = raise});
    EXPECT_EQ(paused.ending, Ending::paused);
    EXPECT_EQ(paused.record.step, step);
    EXPECT_EQ(paused.record.validated_step, step == 3 ? -1 : 3);
  }
  const TrainingOutcome resumed = train_model(config_for("broken"), {.threads = 2, .existing = ExistingRun::resume});
  EXPECT_EQ(resumed.record.best.loss, unbroken.record.best.loss);
  EXPECT_TRUE(weights_of("broken") == weights_of("unbroken"));
}

TEST_F(Trainer, ItsModelTranslatesForManyCallersAtOnce) {
  const Config config = config_for("model");
  train_model(config, {.threads = 1});
  const auto translator = load_translator(config.output, {.threads = 2});
  const auto translate = [&](size_t lines) {
    const TestSet set{.lines = std::vector<SourceLine>(lines, {"The boy sings."})};
    return translate_set(*translator, set, {.search = config.decoding});
  };
  const std::string expected = translate(1).front();
  std::vector<std::future<std::vector<std::string>>> callers;
  for (const size_t lines : {1, 40, 2, 1, 7}) callers.push_back(std::async(std::launch::async, translate, lines));
  for (auto& caller : callers) EXPECT_THAT(caller.get(), ::testing::Each(expected));
}

TEST(MemoryCheck, NamesTheSettingThatSavesTheMost) {
  const Workload work{.vocabulary = {.source_size = 4'000'000, .target_size = 4'000'000}, .longest = 50};
  EXPECT_NO_THROW(check_memory(work, work.bytes_needed()));
  EXPECT_THAT([&] { check_memory(work, 1e9); },
              ::testing::ThrowsMessage<InputError>(::testing::AllOf(::testing::HasSubstr("tokenizer.size"),
                                                                    ::testing::Not(::testing::HasSubstr("layers")))));
}

TEST(ValidationScores, TheLossBreaksTies) {
  const ValidationScores first{.step = 1, .loss = 5, .bleu = 0, .chrf = 9};
  const ValidationScores second{.step = 2, .loss = 4, .bleu = 0, .chrf = 8};
  EXPECT_TRUE(first.beat({}, ValidationMetric::loss));
  EXPECT_TRUE(second.beat(first, ValidationMetric::bleu));
  EXPECT_FALSE(second.beat(first, ValidationMetric::chrf));
  EXPECT_FALSE(second.beat(second, ValidationMetric::bleu));
}

}  // namespace
}  // namespace heed
