// Each variant of a model trains and translates on an OpenCL device as it does on the CPU. In CI that device is PoCL.
#include <gmock/gmock.h>

#include "models/variants.hpp"
#include "search/searcher.hpp"
#include "train/tiny_training.hpp"

namespace heed::testing {
namespace {

using ::testing::FloatNear;
using ::testing::Pointwise;

struct Outcome {
  std::vector<float> losses;
  std::vector<float> weights;
  std::vector<std::vector<int>> translations;
  std::vector<float> scores;
};

Outcome outcome_on(const Device& device, const Config& config, const VocabularyShape& vocabulary) {
  Outcome outcome;
  TrainStep train_step(config, vocabulary, device, 1);
  for (int step = 1; step <= 2; ++step) {
    const UpdateResult result = train_step.update(uneven_batch(step), step, 1);
    outcome.losses.insert(outcome.losses.end(),
                          {static_cast<float>(result.loss), static_cast<float>(result.gradient_norm)});
  }
  outcome.weights = floats_of(train_step.best_estimate());

  DeviceWeightSource source(train_step.best_estimate());
  const InferenceModel model(config.model, vocabulary, source, Precision::float32, device, 1);
  Searcher searcher({&model}, 1);
  const Sequences sources = sentences({3, 6}, 5);
  const std::vector<SearchRequest> requests{{.source = sources[0]}, {.source = sources[1]}};
  for (const auto& hypotheses :
       searcher.search(requests, {.beam = 2, .max_length_ratio = 0, .max_length_extra = 3}, 1)) {
    outcome.translations.push_back(hypotheses.at(0).tokens);
    outcome.scores.push_back(hypotheses[0].score);
  }
  return outcome;
}

void expect_as_on_the_cpu(const Config& config, const VocabularyShape& vocabulary) {
  const Outcome found = outcome_on(unchecked_device("opencl"), config, vocabulary);
  const Outcome expected = outcome_on(reference_device(), config, vocabulary);
  EXPECT_THAT(found.losses, Pointwise(FloatNear(1e-4F), expected.losses));
  EXPECT_THAT(found.weights, Pointwise(FloatNear(1e-4F), expected.weights));
  EXPECT_EQ(found.translations, expected.translations);
  EXPECT_THAT(found.scores, Pointwise(FloatNear(1e-4F), expected.scores));
}

TEST(UnderOpencl, EveryKernelAgreesWithTheReference) {
  for (const KernelCheck& check : check_kernels(unchecked_device("opencl"), CheckDepth::full))
    EXPECT_LE(check.error, check.limit) << check.name;
}

TEST(UnderOpencl, EveryVariantAgreesWithTheCpu) {
  for (const Variant& variant : Variants().all) {
    SCOPED_TRACE(variant.name);
    expect_as_on_the_cpu(tiny_training(variant.config, OptimizerType::adam), variant.vocabulary);
  }
}

TEST(UnderOpencl, SoDoMuonShardsAdaptersAndFrozenParts) {
  Config config = with_shortcuts(tiny_training(tiny_transformer(2), OptimizerType::muon));
  config.training.average_share = 0.8F;
  expect_as_on_the_cpu(config, tiny_vocabulary());
  config.training.shard_tokens = 10;
  config.training.weight_decay = 0;
  config.training.freeze = {"encoder.layers.0", "output"};
  expect_as_on_the_cpu(config, tiny_vocabulary());
  config.training.adapter_rank = 2;
  VocabularyShape grown = tiny_vocabulary();
  grown.new_source_pieces = grown.new_target_pieces = 3;
  expect_as_on_the_cpu(config, grown);
}

}  // namespace
}  // namespace heed::testing
