#include "base/thread_pool.hpp"
#include "train/shards.hpp"
#include "train/tiny_training.hpp"

namespace heed::testing {
namespace {

std::vector<std::vector<float>> snapshot(TrainStep& train_step) {
  std::vector<std::vector<float>> buffers;
  for (const StateBuffer& buffer : train_step.state()) buffers.push_back(floats_of(*buffer.flat));
  return buffers;
}

/// The losses and norms of a few updates, then the weights.
Matrix outcome(
    const Config& config, int threads, const std::function<void(TrainStep&)>& between = [](TrainStep&) {}) {
  TrainStep train_step(config, tiny_vocabulary(), choose_device(), threads);
  Matrix record;
  for (int step = 1; step <= 3; ++step) {
    // With one pair, some workers have nothing to do.
    const UpdateResult result =
        train_step.update(step == 2 ? Batch{sentences({4}), sentences({5})} : uneven_batch(step), step, 1);
    record = beside(beside(record, result.loss), result.gradient_norm);
    between(train_step);
  }
  return beside(record, Matrix(floats_of(train_step.weights())));
}

TEST(Workers, UseEveryThreadInEvenShares) {
  for (const int tokens : {1, 200, 256, 2048, 25000}) {
    for (int threads = 1; threads <= 130; ++threads) {
      const int workers = worker_count(tokens, threads);
      int used = 0;
      for (int worker = 0; worker < workers; ++worker) used += thread_share(worker, workers, threads);
      EXPECT_EQ(used, threads);
      // The step goes at the pace of the worker with the fewest threads.
      EXPECT_GT(3 * workers * thread_share(workers - 1, workers, threads), 2 * threads);
      EXPECT_TRUE(workers == 1 || tokens / workers >= 64);
    }
  }
  EXPECT_EQ(worker_count(2048, 24), 24);
  EXPECT_EQ(worker_count(2048, 31), 31);
}

TEST(TrainStep, WorkersAndShardsChangeNothingEvenWithDropout) {
  ModelConfig hybrid = tiny_model(EncoderType::cnn, DecoderType::transformer);
  hybrid.norm = NormPlace::post;
  for (ModelConfig model : {tiny_transformer(2), tiny_rnn(2), hybrid}) {
    model.dropout = 0.3F;
    for (const OptimizerType optimizer : {OptimizerType::adam, OptimizerType::muon}) {
      Config config = tiny_training(model, optimizer);
      const Matrix alone = outcome(config, 1);
      for (const auto& [threads, shard_tokens] : {std::pair(1, 1), {2, 8}, {3, 0}}) {
        config.training.shard_tokens = shard_tokens;
        EXPECT_TRUE(close(outcome(config, threads), alone, 1e-4)) << threads << " threads, shards of " << shard_tokens;
      }
    }
  }
}

TEST(TrainStep, WorkersAndShardsChangeNothingWithTheShortcuts) {
  for (const ModelConfig& model : {tiny_transformer(2), tiny_rnn()}) {
    Config config = with_shortcuts(tiny_training(model, OptimizerType::muon));
    const Matrix alone = outcome(config, 1);
    config.training.shard_tokens = 8;
    EXPECT_TRUE(close(outcome(config, 3), alone, 1e-4));
    config.training.output_share = 1;
    EXPECT_FALSE(close(outcome(config, 3), alone, 1e-4));
  }
}

TEST(TrainStep, ASampledSoftmaxLeavesNoGradientOfATableBehind) {
  // Each table spans several chunks, and a batch reaches few of its rows.
  VocabularyShape vocabulary = tiny_vocabulary();
  vocabulary.source_size = vocabulary.target_size = 20000;
  vocabulary.start = 9000;
  const auto weights_after = [&](const Config& config, int threads, bool starts_afresh) {
    TrainStep train_step(config, vocabulary, choose_device(), threads);
    for (int step = 1; step <= 4; ++step) {
      Batch batch = uneven_batch(step);
      for (int& token : batch.source.tokens) token = (token * 1777 + step) % 20000;
      for (int& token : batch.target.tokens) token = (token * 1333 + step) % 20000;
      train_step.update(batch, step, 1);
      if (starts_afresh) train_step.release_scratch();
    }
    return Matrix(floats_of(train_step.weights()));
  };
  for (const Tying tying : {Tying::all, Tying::none}) {
    Config config = tiny_training(tiny_transformer(), OptimizerType::adam);
    config.model.tie_embeddings = tying;
    config.training.output_share = 0.01F;
    const Matrix shared = weights_after(config, 3, false);
    EXPECT_TRUE(close(shared, weights_after(config, 3, true), 0));
    EXPECT_TRUE(close(shared, weights_after(config, 1, true), 1e-4));
  }
}

TEST(TrainStep, TheBatchMayBeReplacedMeanwhile) {
  const Config config = with_shortcuts(tiny_training(tiny_transformer(), OptimizerType::muon));
  for (const int threads : {1, 3}) {
    TrainStep plain(config, tiny_vocabulary(), choose_device(), threads);
    TrainStep ahead(config, tiny_vocabulary(), choose_device(), threads);
    Batch batch = uneven_batch(1);
    for (int step = 1; step <= 3; ++step) {
      EXPECT_EQ(ahead.update(batch, step, 1, [&] { batch = uneven_batch(step + 1); }).loss,
                plain.update(uneven_batch(step), step, 1).loss);
    }
    EXPECT_EQ(floats_of(ahead.weights()), floats_of(plain.weights()));
  }
}

TEST(TrainStep, KeepsEachEmbeddingAtItsLength) {
  Config config = with_shortcuts(tiny_training(tiny_transformer(), OptimizerType::muon));
  config.model.tie_embeddings = Tying::none;
  config.model.positions = "learned";
  TrainStep train_step(config, tiny_vocabulary(), choose_device(), 2);
  train_step.update(uneven_batch(1), 1, 1);
  for (const ParameterInfo& info : train_step.parameters().entries()) {
    const Matrix weights = info.within(train_step.weights());
    const bool is_table = info.name.ends_with("embedding") || info.name == "output.weight";
    EXPECT_EQ(static_cast<bool>(close((weights * weights).row_sums(), Matrix(info.rows, 1, 0.36))), is_table)
        << info.name;
  }
}

TEST(TrainStep, RepeatsExactlyWhetherOrNotScratchIsReleased) {
  Config config = tiny_training(tiny_rnn(), OptimizerType::muon);
  EXPECT_TRUE(
      close(outcome(config, 2, [](TrainStep& train_step) { train_step.release_scratch(); }), outcome(config, 2), 0));
}

TEST(TrainStep, DropsOtherValuesAtEachStep) {
  Config config = tiny_training(tiny_transformer(), OptimizerType::adam);
  config.model.dropout = 0.3F;
  TrainStep train_step(config, tiny_vocabulary(), choose_device(), 1);
  const auto loss = [&](int step) { return train_step.update(uneven_batch(1), step, 0).loss; };
  EXPECT_EQ(loss(1), loss(1));
  EXPECT_NE(loss(1), loss(2));
}

TEST(TrainStep, FrozenParametersAloneStayAsTheyAre) {
  for (const OptimizerType optimizer : {OptimizerType::adam, OptimizerType::muon}) {
    Config config = tiny_training(tiny_transformer(), optimizer);
    config.training.freeze = {"encoder", "embedding"};
    config.training.average_share = 0.8F;
    TrainStep train_step(config, tiny_vocabulary(), choose_device(), 2);
    const std::vector<float> start = floats_of(train_step.weights());
    for (int step = 1; step <= 3; ++step) train_step.update(uneven_batch(step), step, 1);
    for (const ParameterInfo& info : train_step.parameters().entries()) {
      const bool frozen = info.name.starts_with("en") || info.name == "embedding";
      for (const std::vector<float>& now : {floats_of(train_step.weights()), floats_of(train_step.best_estimate())}) {
        EXPECT_EQ(std::ranges::equal(info.within(std::span(now)), info.within(std::span(start))), frozen) << info.name;
      }
    }
  }
}

TEST(TrainStep, TheAverageIsOfTheWeightsAfterEachStep) {
  // Over all the steps it is their mean. Over half, step n counts n - 1 times.
  for (const float share : {1.0F, 0.5F}) {
    Config config = tiny_training(tiny_rnn(), OptimizerType::adam);
    config.training.average_share = share;
    TrainStep train_step(config, tiny_vocabulary(), choose_device(), 1);
    EXPECT_TRUE(close(Matrix(floats_of(train_step.best_estimate())), Matrix(floats_of(train_step.weights())), 0));
    Matrix sum = 0;
    int counted = 0;
    for (int step = 1; step <= 6; ++step) {
      train_step.update(uneven_batch(step), step, 1);
      const int times = share == 1 ? 1 : step - 1;
      sum = sum + times * Matrix(floats_of(train_step.weights()));
      counted += times;
    }
    EXPECT_TRUE(close(Matrix(floats_of(train_step.best_estimate())), sum / counted, 1e-6));
  }
}

TEST(TrainStep, AStepThatIsNotFiniteLeavesNoTrace) {
  const auto plain = [](const ModelConfig& model) { return tiny_training(model, OptimizerType::muon); };
  for (Config config : {plain(tiny_transformer()), plain(tiny_rnn()), with_shortcuts(plain(tiny_transformer()))}) {
    config.training.average_share = 0.5F;
    const auto stumble = [](TrainStep& train_step) {
      const auto before = snapshot(train_step);
      for (const float bad : {std::numeric_limits<float>::infinity(), std::numeric_limits<float>::quiet_NaN()}) {
        const View weight = train_step.weights().view(size_t{end_token} * 8, 1, 1);
        const Matrix good = weight;
        Matrix(bad).write_to(weight);
        EXPECT_FALSE(train_step.update(uneven_batch(9), 4, 1).applied);
        good.write_to(weight);
        EXPECT_TRUE(snapshot(train_step) == before);
      }
    };
    EXPECT_TRUE(close(outcome(config, 2, stumble), outcome(config, 2), 0));
  }
}

TEST(TrainStep, AGradientThatOverflowsIsRefusedThoughTheLossIsFinite) {
  TrainStep train_step(tiny_training(tiny_transformer(), OptimizerType::adam), tiny_vocabulary(), choose_device(), 1);
  for (const ParameterInfo& info : train_step.parameters().entries()) {
    if (info.name == "decoder.final_norm.gain")
      train_step.weights().backend().fill(info.within(train_step.weights()), 1e25F);
  }
  const auto before = snapshot(train_step);
  const UpdateResult result = train_step.update(uneven_batch(1), 1, 1);
  EXPECT_TRUE(std::isfinite(result.loss));
  EXPECT_FALSE(result.applied);
  EXPECT_TRUE(snapshot(train_step) == before);
}

TEST(ShardPlan, GivesEachPairOnceInEvenSharesAndSmallShards) {
  Batch batch;
  for (int i = 0; i < 200; ++i) {
    batch.source.add(std::vector<int>(1 + i % 17));
    batch.target.add(std::vector<int>(1 + i % 23));
  }
  ShardPlan plan(3, 100, 1);
  plan.divide(batch);
  std::vector<int> uses(200);
  for (int worker = 0; worker < 3; ++worker) {
    int share = 0;
    plan.each_shard(worker, [&](std::span<const int> pairs) {
      int both_sides = 0;
      for (const int pair : pairs) {
        ++uses[pair];
        both_sides += batch.source.length(pair) + batch.target.length(pair);
      }
      EXPECT_LE(both_sides / 2, 125);
      share += both_sides;
    });
    EXPECT_NEAR(share, (batch.source.token_count() + batch.target.token_count()) / 3.0, 20);
  }
  EXPECT_EQ(uses, std::vector<int>(200, 1));
}

}  // namespace
}  // namespace heed::testing
