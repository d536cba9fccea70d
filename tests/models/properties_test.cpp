#include "models/shape.hpp"
#include "models/subject.hpp"

namespace heed::testing {
namespace {

Sequences only(std::span<const int> sentence) { return one_pair(sentence, sentence).source; }

TEST(Positions, WithoutThemWordOrderIsLost) {
  const std::vector source{5, 9, 3, 7, 2};
  const std::vector order{2, 0, 3, 1, 4};
  const std::vector permuted{3, 5, 7, 9, 2};
  for (const std::string type : {"none", "sinusoidal", "learned"}) {
    ModelConfig config = tiny_transformer(2);
    config.positions = type;
    Subject subject(config);
    const double change = (subject.encoded(only(permuted)) - subject.encoded(only(source)).rows_at(order)).norm();
    EXPECT_TRUE(type == "none" ? change < 1e-5 : change > 0.1) << change;
  }
}

class LongSentences : public ::testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(, LongSentences, ::testing::Values("sinusoidal", "rotary", "relative"));

TEST_P(LongSentences, GoOnPastThePositionsThatAreKept) {
  ModelConfig config = tiny_transformer();
  config.positions = GetParam();
  Subject subject(config);
  const Batch pair{sentences({270}), sentences({265}, 2)};
  const Matrix expected = subject.formulas.logits(pair.source[0], pair.target[0]);
  EXPECT_TRUE(close(subject.logits(pair), expected));
  Decoding decoding(subject.context, subject.model, pair.source, 1);
  for (int t = 0; t < expected.rows; ++t) {
    const Extension next{0, t == 0 ? tiny_vocabulary().start : pair.target.tokens[t - 1]};
    ASSERT_TRUE(close(subject.model.logits(subject.context, decoding.step({&next, 1})).value, expected.row(t))) << t;
  }
}

TEST(Positions, ThoseInAttentionTellASentenceFromItsReverse) {
  for (const char* type : {"rotary", "alibi", "relative"}) {
    ModelConfig config = tiny_transformer();
    config.positions = type;
    Subject subject(config);
    const Matrix backwards = subject.encoded(only(std::vector{7, 3, 9, 5})).rows_at(std::vector{3, 2, 1, 0});
    EXPECT_GT((subject.encoded(only(std::vector{5, 9, 3, 7})) - backwards).norm(), 0.01) << type;
  }
}

/// Each attention of a Transformer gets these settings.
ModelConfig transformer_with(const AttentionConfig& attention) {
  ModelConfig config = tiny_transformer();
  config.encoder.self_attention = config.decoder.self_attention = {attention};
  config.decoder.attention = {attention};
  return config;
}

TEST(LinearAttention, TakesMemoryInProportionToTheLength) {
  const auto peak_bytes = [](int tokens) {
    Subject subject(transformer_with({"linear"}));
    subject.weights.gradients([&] { subject.loss({sentences({tokens}), sentences({tokens}, 2)}); });
    return static_cast<double>(subject.context.pool().peak_bytes());
  };
  EXPECT_LT(peak_bytes(2000), 4.5 * peak_bytes(500));
}

TEST(LinearAttention, DecodesInMemoryThatDoesNotGrow) {
  Subject subject(transformer_with({"linear"}));
  Decoding decoding(subject.context, subject.model, sentences({3}), 1);
  const auto peak_after = [&](int steps) {
    const Extension next{0, first_word};
    for (int step = 0; step < steps; ++step) decoding.step({&next, 1});
    return subject.context.pool().peak_bytes();
  };
  const size_t early = peak_after(5);
  EXPECT_EQ(peak_after(200), early);
}

/// A mark for each of 17 tokens: whether changing it changes row 8 of the output at all.
std::string field_of(const std::function<Matrix(const Sequences&)>& output) {
  const Sequences input = sentences({17});
  const Matrix before = output(input).row(8);
  std::string field;
  for (int i = 0; i < input.token_count(); ++i) {
    Sequences changed = input;
    changed.tokens[i] = 0;
    field += close(output(changed).row(8), before, 0) ? '.' : '#';
  }
  return field;
}

std::string encoder_field(const ModelConfig& config) {
  Subject subject(config);
  return field_of([&](const Sequences& source) { return subject.encoded(source); });
}

TEST(Field, OfRestrictedAttention) {
  for (const char* score : {"scaled_dot", "additive"}) {
    ModelConfig config = tiny_transformer(2);
    config.encoder.self_attention = config.decoder.self_attention = {{score, 0}, 2};
    EXPECT_EQ(encoder_field(config), "....#########....");
    Subject subject(config);
    EXPECT_EQ(field_of([&](const Sequences& target) {
                return subject.logits({sentences({4}), target});
              }),
              "...#####.........");
  }
}

TEST(Field, OfConvolutionsAndRecurrences) {
  ModelConfig config = tiny_model(EncoderType::cnn, DecoderType::rnn, 3);
  EXPECT_EQ(encoder_field(config), ".....#######.....");
  config.encoder.dilation = 2;
  EXPECT_EQ(encoder_field(config), ".###############.");
  config.encoder.layers = 2;
  config.encoder.dilation = 5;
  EXPECT_EQ(encoder_field(config), "..###..###..###..");
  config.encoder.type = EncoderType::rnn;
  config.encoder.bidirectional = false;
  EXPECT_EQ(encoder_field(config), "#########........");
}

TEST(Field, OfAMonotonicWindow) {
  // The encoder keeps tokens apart, and the decoder has no other way to the source. It remembers windows 0 to 8.
  ModelConfig config = tiny_model(EncoderType::cnn, DecoderType::rnn);
  config.encoder.kernel_width = 1;
  config.decoder.bridge = false;
  config.decoder.attention = {{"scaled_dot", 0}, WindowType::monotonic, 2};
  for (const bool remembers : {false, true}) {
    config.decoder.input_feeding = remembers;
    Subject subject(config);
    EXPECT_EQ(field_of([&](const Sequences& source) {
                return subject.logits({source, sentences({12})});
              }),
              remembers ? "###########......" : "......#####......");
  }
}

TEST(Dropout, LeavesAWholeModelsGradientRight) {
  const Batch batch{sentences({3, 7, 2}), sentences({2, 4, 6}, 2)};
  for (ModelConfig config :
       {tiny_transformer(2), tiny_rnn(2), tiny_model(EncoderType::cnn, DecoderType::transformer)}) {
    config.dropout = config.word_dropout = 0.2F;
    config.encoder.self_attention.dropout = config.decoder.attention.dropout = 0.2F;
    if (config.encoder.type == EncoderType::cnn) config.norm = NormPlace::post;
    // Steps that suit single precision would cross ReLU's corner.
    config.encoder.activation = config.decoder.activation = "gelu";
    Subject subject(config);
    const double undisturbed = subject.loss(batch);
    subject.context.dropout_key = 5;
    EXPECT_FALSE(close(subject.loss(batch), undisturbed, 1e-3));
    const auto loss = [&] {
      subject.weights.bind();
      return subject.loss(batch);
    };
    subject.weights.expect_gradients(subject.weights.gradients([&] { subject.loss(batch); }), loss, in_float);
  }
}

TEST(AttentionDropout, ActsInTrainingOnlyAndNotByTheShard) {
  const Batch batch{sentences({3, 7, 2}), sentences({2, 4, 6}, 2)};
  std::vector configs(3, tiny_transformer());
  configs[0].encoder.self_attention.dropout = configs[1].decoder.self_attention.dropout = 0.3F;
  configs.push_back(tiny_rnn());
  configs[2].decoder.attention.dropout = configs[3].decoder.attention.dropout = 0.3F;
  for (const ModelConfig& config : configs) {
    Subject subject(config);
    const double undisturbed = subject.loss(batch);
    EXPECT_TRUE(close(undisturbed, subject.formulas.loss(batch, 0.1)));
    subject.context.dropout_key = 5;
    EXPECT_FALSE(close(subject.loss(batch), undisturbed, 1e-4));
    const double in_shards = subject.weights.total_of([&](const View& total) {
      for (const std::vector<int>& shard : {std::vector{2, 0}, {1}})
        subject.model.add_loss(subject.context, batch, shard, 0.1F, total);
    });
    EXPECT_TRUE(close(in_shards, subject.loss(batch)));
  }
}

TEST(WordDropout, HidesItsShareOfEachSideInTrainingOnly) {
  ModelConfig config = tiny_transformer();
  config.word_dropout = 0.25F;
  Subject subject(config);
  const auto changed_rows = [](const Matrix& a, const Matrix& b) {
    return ((a - b) * (a - b)).row_sums().map([](double square) { return square > 0 ? 1.0 : 0.0; }).sum();
  };
  // With one token a sentence, a row of the output depends on one token.
  Sequences words;
  for (int i = 0; i < 1000; ++i) words.add(std::vector{first_word});
  const Matrix encoded = subject.encoded(words);
  EXPECT_TRUE(close(encoded, encoded.row(0) * Matrix(1000, 1, 1)));
  const EncodedSource source = subject.model.encode(subject.context, subject.tokens(words));
  const auto decoded = [&] {
    return Matrix(subject.model.forward(subject.context, source, subject.tokens(words)).value);
  };
  const Matrix whole = decoded();

  subject.context.dropout_key = 5;
  EXPECT_NEAR(changed_rows(subject.encoded(words), encoded), 250, 50);
  EXPECT_NEAR(changed_rows(decoded(), whole), 250, 50);
}

TEST(Shapes, TheBenchmarkModelsHaveTheirStatedSizes) {
  const auto expect_size = [](const ModelConfig& config, size_t weights, double million_operations) {
    const VocabularyShape vocabulary{8000, 8000};
    // The counts are those of the benchmark's PyTorch models, which have no output bias.
    EXPECT_EQ(parameters_of(config, vocabulary).count() - vocabulary.target_size, weights);
    EXPECT_NEAR(training_flops(config, vocabulary) / 1e6, million_operations, 0.05);
  };
  expect_size({.dim = 128, .encoder = {{4, 4, 256}}, .decoder = {{4, 4, 256}}}, 2'349'568, 14.0);
  expect_size({.dim = 256, .encoder = {{3, 4, 1024}}, .decoder = {{3, 4, 1024}}}, 7'578'624, 45.3);
  ModelConfig rnn = tiny_rnn();
  rnn.dim = 256;
  rnn.decoder.attention.score = "additive";
  // PyTorch's three layers in the score have biases, which the formula has not.
  expect_size(rnn, 3'264'769 - 256 - 256 - 1, 19.2);
}

}  // namespace
}  // namespace heed::testing
