// Training against PyTorch's own modules and optimisers. make_twin_fixture.py has the same models, weights and batches.
#include <cmath>
#include <fstream>
#include <numeric>

#include "support/files.hpp"
#include "train/tiny_training.hpp"

namespace heed::testing {
namespace {

void set_twin_weights(TrainStep& train_step) {
  for (const ParameterInfo& info : train_step.parameters().entries()) {
    const int phase = std::accumulate(info.name.begin(), info.name.end(), 0);
    double i = 0;
    const HostCopy weights(train_step.weights().backend(), info.within(train_step.weights()));
    for (float& weight : weights.values()) {
      weight = static_cast<float>((info.name.ends_with("gain") ? 1 : 0) + 0.3 * std::sin(phase + 0.37 * i * i));
      ++i;
    }
    weights.write_back();
  }
}

/// Each target is its source backwards, less a few words.
Batch twin_batch(int step) {
  Batch batch;
  for (int n = step; n < step + 6; ++n) {
    std::vector<int> words(3 + n * 5 % 7);
    for (int i = 0; i < std::ssize(words); ++i) words[i] = first_word + (n + i * i) % 10;
    std::vector<int> backwards(words.rbegin() + n % 3, words.rend());
    words.push_back(end_token);
    backwards.push_back(end_token);
    batch.source.add(words);
    batch.target.add(backwards);
  }
  return batch;
}

ModelConfig twin_model(const std::string& name) {
  ModelConfig model = name == "transformer" ? tiny_transformer(2) : tiny_rnn(name == "lstm" ? 2 : 1);
  if (name != "transformer") model.decoder.attention.score = "additive";
  if (name == "lstm") model.encoder.cell = model.decoder.cell = CellType::lstm;
  return model;
}

TEST(Twin, TenStepsMatchPyTorch) {
  std::ifstream fixture(source_path("tests/train/twin.txt"));
  int runs = 0;
  for (std::string model, optimizer; fixture >> model >> optimizer; ++runs) {
    const OptimizerType type = optimizer == "muon" ? OptimizerType::muon : OptimizerType::adam;
    TrainStep train_step(tiny_training(twin_model(model), type), tiny_vocabulary(), choose_device(), 2);
    set_twin_weights(train_step);
    for (int step = 1; step <= 10; ++step) {
      SCOPED_TRACE(::testing::Message() << model << " with " << optimizer << ", step " << step);
      double loss = 0;
      double norm = 0;
      ASSERT_TRUE(fixture >> loss >> norm);
      const UpdateResult result = train_step.update(twin_batch(step), step, std::min(1.0, step / 3.0));
      EXPECT_NEAR(result.loss, loss, 1e-5 * loss);
      EXPECT_NEAR(result.gradient_norm, norm, 1e-4 * norm);
    }
  }
  EXPECT_EQ(runs, 5);
}

}  // namespace
}  // namespace heed::testing
