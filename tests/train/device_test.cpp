// The seam is closed: everything works on a device whose memory the host cannot address.
#include "base/log.hpp"
#include "checkpoint/model_folder.hpp"
#include "evaluate/evaluation.hpp"
#include "support/files.hpp"
#include "support/opaque_device.hpp"
#include "train/tiny_training.hpp"
#include "train/train.hpp"
#include "translate/loading.hpp"

namespace heed::testing {
namespace {

class OnAnOpaqueDevice : public ::testing::TestWithParam<Overrides> {
 protected:
  void SetUp() override { log::set_level(log::Level::error); }
  void TearDown() override { log::set_level(log::Level::info); }

  Config config_for(const char* name) const {
    Config config = parse_config(R"({
      "data": {"train": {"source": "valid.en", "target": "valid.de"}},
      "tokenizer": {"size": 400},
      "model": {"dim": 16, "dropout": 0.1, "encoder": {"layers": 1}, "decoder": {"layers": 1}},
      "training": {"batch_tokens": 256, "max_steps": 4, "average_share": 0.5, "metric": "loss"},
      "decoding": {"beam": 2, "max_length_ratio": 0.5, "max_length_extra": 2}})",
                                 source_path("data/config.json"), GetParam(), true);
    config.output = scratch_.path() / name;
    config.data.cache = scratch_.path() / "cache";
    return config;
  }
  std::string weights_of(const char* name) const { return read_file(scratch_.path() / name / weights_file_name); }

  /// Returns what beam search, sampling, scoring and attention give, alone and in an ensemble, in both precisions.
  static std::string uses_of(const Path& model, const Device& device) {
    std::string text;
    const std::vector<SourceLine> lines{{"The boy sings."}, {"We see the old dog."}};
    const std::vector<TextPair> pairs{{"The boy sings.", "Der Junge singt."}};
    for (const LoadSettings& settings :
         {LoadSettings{.threads = 2, .device = &device},
          {.ensemble = {model}, .precision = Precision::int8, .threads = 1, .device = &device}}) {
      const auto translator = load_translator(model, settings);
      SearchConfig search = translator->config().decoding;
      for (const bool sampling : {false, true}) {
        search.sampling.enabled = sampling;
        for (const TranslatedLine& line : translator->translate(lines, {.search = search})) {
          text += fmt::format("{} {}\n", line.alternatives[0].text, line.alternatives[0].score);
        }
      }
      text += fmt::format("{} {}\n", translator->score(pairs)[0].log_probability,
                          translator->attend(pairs, search)[0].maps.back().weights[1]);
    }
    return text;
  }

  OpaqueDevice opaque;

 private:
  ScratchFolder scratch_;
};
INSTANTIATE_TEST_SUITE_P(, OnAnOpaqueDevice,
                         ::testing::Values(Overrides{"model.decoder.token_shift=true"},
                                           Overrides{"model.encoder.type=cnn", "model.decoder.type=rnn",
                                                     "model.decoder.attention.window=predictive",
                                                     "model.positions=learned", "training.optimizer=adam"}));

TEST_P(OnAnOpaqueDevice, AModelTrainsResumesAndTranslatesAsOnTheHost) {
  train_model(config_for("host"), {.device = &reference_device(), .threads = 2});
  train_model(config_for("opaque"), {.device = &opaque, .threads = 2, .stop_after = 2});
  train_model(config_for("opaque"), {.device = &opaque, .threads = 2, .existing = ExistingRun::resume});
  EXPECT_TRUE(weights_of("opaque") == weights_of("host"));

  const int64_t downloads = opaque.traffic.downloads;
  EXPECT_EQ(uses_of(config_for("opaque").output, opaque), uses_of(config_for("host").output, reference_device()));
  EXPECT_GT(opaque.traffic.downloads, downloads);
}

TEST(Seam, AStepDownloadsOnceAndUploadsNoMoreForMoreLayers) {
  const auto traffic_of_a_step = [](int layers) {
    const OpaqueDevice device;
    TrainStep train_step(with_shortcuts(tiny_training(tiny_transformer(layers), OptimizerType::muon)),
                         tiny_vocabulary(), device, 1);
    train_step.update(uneven_batch(1), 1, 1);
    device.traffic.uploads = device.traffic.downloads = 0;
    train_step.update(uneven_batch(2), 2, 1);
    EXPECT_EQ(device.traffic.downloads, 1);
    return device.traffic.uploads.load();
  };
  EXPECT_EQ(traffic_of_a_step(3), traffic_of_a_step(1));
}

/// Stands for a second rank that has the same gradient as this one.
class MirrorRank final : public Communicator {
 public:
  int rank() const override { return 0; }
  int size() const override { return 1; }
  void sum(std::span<float> values) override {
    for (float& value : values) value *= 2;
  }
  void sum(std::span<double> /*values*/) override {}
  void broadcast(std::span<std::byte> /*bytes*/) override {}
};

TEST(Seam, TheSumOverRanksReachesTheDevice) {
  const OpaqueDevice device;
  const auto norm = [&](Communicator* ranks) {
    TrainStep train_step(tiny_training(tiny_rnn(), OptimizerType::adam), tiny_vocabulary(), device, 2, ranks);
    return train_step.update(uneven_batch(1), 1, 1).gradient_norm;
  };
  MirrorRank mirror;
  EXPECT_DOUBLE_EQ(norm(&mirror), 2 * norm(nullptr));
}

}  // namespace
}  // namespace heed::testing
