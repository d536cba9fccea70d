#include "models/variants.hpp"

#include "models/attention_recorder.hpp"
#include "models/inference_model.hpp"
#include "models/subject.hpp"

namespace heed::testing {
namespace {

class EachVariant : public ::testing::TestWithParam<Variant> {
 protected:
  InferenceModel for_inference(Precision precision) {
    DeviceWeightSource source(subject.weights.flat());
    return {config, GetParam().vocabulary, source, precision, choose_device(), 1};
  }

  const ModelConfig& config = GetParam().config;
  Subject subject{config, GetParam().vocabulary};
  const Batch batch{sentences({3, 7, 1}), sentences({2, 4, 6}, 2)};
};
INSTANTIATE_TEST_SUITE_P(, EachVariant, ::testing::ValuesIn(Variants().all),
                         [](const auto& each) { return each.param.name; });

TEST_P(EachVariant, MatchesItsFormulasBatchedAndAlone) {
  Matrix encoded;
  Matrix logits;
  for (int i = 0; i < batch.source.count(); ++i) {
    const Matrix expected = subject.formulas.logits(batch.source[i], batch.target[i]);
    EXPECT_TRUE(close(subject.logits(one_pair(batch.source[i], batch.target[i])), expected));
    encoded = above(encoded, subject.formulas.encode(batch.source[i]));
    logits = above(logits, expected);
  }
  EXPECT_TRUE(close(subject.encoded(batch.source), encoded));
  EXPECT_TRUE(close(subject.logits(batch), logits));

  const InferenceModel quantised = for_inference(Precision::int8);
  subject.context.bind(quantised.weights());
  EXPECT_LT((subject.logits(batch) - logits).norm(), 0.06 * logits.norm());
}

TEST_P(EachVariant, HasTheGradientOfItsFormulas) {
  const auto loss = [&] { return subject.formulas.loss(batch, 0.1); };
  const NamedWeights gradients = subject.weights.gradients([&] { EXPECT_TRUE(close(subject.loss(batch), loss())); });
  subject.weights.expect_gradients(gradients, loss);
}

TEST_P(EachVariant, DecodesStepwiseAsItIsForcedThroughForksAndDrops) {
  struct Path {
    int sentence;
    std::vector<int> tokens;
  };
  std::vector<Path> paths{{0}, {1}, {2}};
  const std::vector<std::vector<int>> parents{{0, 1, 1, 2}, {3, 1, 0, 1, 1}, {0, 1, 2, 3, 4},
                                              {4, 2, 3},    {0, 0, 2},       {1}};
  const InferenceModel packed = for_inference(Precision::float32);
  subject.context.bind(packed.weights());
  Decoding decoding(subject.context, subject.model, batch.source, 1);
  Random random(3);
  for (const std::vector<int>& step : parents) {
    std::vector<Extension> extensions;
    std::vector<Path> next;
    Batch forced;
    std::vector<int> last_rows;
    for (const int parent : step) {
      Path& path = next.emplace_back(paths[parent]);
      const int token = path.tokens.empty() ? GetParam().vocabulary.start : static_cast<int>(random.below(13));
      if (!path.tokens.empty()) path.tokens.back() = token;
      path.tokens.push_back(end_token);
      extensions.push_back({parent, token});
      forced.source.add(batch.source[path.sentence]);
      forced.target.add(path.tokens);
      last_rows.push_back(forced.target.token_count() - 1);
    }
    const Matrix logits = subject.model.logits(subject.context, decoding.step(extensions)).value;
    ASSERT_TRUE(close(logits, subject.logits(forced).rows_at(last_rows))) << "step " << next[0].tokens.size();
    paths = next;
  }
}

std::string name_of(const AttentionMap& map, const ModelConfig& config) {
  if (map.kind == AttentionKind::cross && config.decoder.type == DecoderType::rnn) return "decoder.attention.";
  const std::string layer = ".layers." + std::to_string(map.layer);
  if (map.kind == AttentionKind::encoder) return "encoder" + layer + ".self.";
  return "decoder" + layer + (map.kind == AttentionKind::cross ? ".cross." : ".self.");
}

TEST_P(EachVariant, RecordsTheAttentionOfItsFormulas) {
  const std::vector<AttentionMap> maps =
      record_attention(subject.context, subject.model, batch.source[1], batch.target[2]);
  subject.formulas.logits(batch.source[1], batch.target[2]);
  ASSERT_EQ(maps.size(), subject.formulas.readings.size());
  EXPECT_TRUE(std::ranges::is_sorted(maps, {}, [](const AttentionMap& map) { return std::pair(map.kind, map.layer); }));
  const auto sign = [](double weight) { return weight > 0 ? 1 : 0; };
  for (const AttentionMap& map : maps) {
    SCOPED_TRACE(name_of(map, config));
    Matrix weights;
    Matrix mixture;
    for (int head = 0; head < map.heads; ++head) {
      for (const plain::Reading& reading : subject.formulas.readings.at(name_of(map, config))) {
        weights = above(weights, reading.weights.row(head));
        if (reading.mixture.rows > 0) mixture = above(mixture, reading.mixture.row(head));
      }
    }
    const Matrix recorded = Matrix(map.weights).reshaped(map.keys);
    EXPECT_EQ(recorded.rows, map.heads * map.queries);
    EXPECT_TRUE(close(recorded, weights));
    EXPECT_EQ((recorded * (1 - weights.map(sign))).norm(), 0) << "a key out of sight has weight";
    const bool damped = map.kind == AttentionKind::cross && config.decoder.attention.window == WindowType::predictive;
    const bool softmax = config.decoder.attention.normalizer == "softmax";
    EXPECT_TRUE(damped || !softmax || close(recorded.row_sums(), Matrix(recorded.rows, 1, 1.0)));
    EXPECT_TRUE(mixture.rows == 0 ? map.mixture.empty() : close(Matrix(map.mixture).reshaped(4), mixture));
  }
}

}  // namespace
}  // namespace heed::testing
