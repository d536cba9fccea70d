// Each built-in score that a formula can express is written as one, and must give the same model.
#include "models/subject.hpp"

namespace heed::testing {
namespace {

struct Twin {
  const char* score;
  const char* formula;
  /// The formula's name of each weight, and the score's. Two are set side by side.
  std::map<std::string, std::vector<std::string>> weights;
};

const std::vector<Twin> twins{
    {"dot", "dot(q, k)"},
    {"scaled_dot", "dot(q, k) / sqrt(d)"},
    {"bilinear", "dot(q, linear(k))", {{"linear1.weight", {"key.weight"}}}},
    {"additive",
     "project(tanh(linear(q) + linear(k)))",
     {{"linear1.weight", {"query.weight"}}, {"linear2.weight", {"key.weight"}}, {"project1.v", {"v"}}}},
    {"concat",
     "project(tanh(linear(concat(k, q))))",
     {{"linear1.weight", {"key.weight", "query.weight"}}, {"project1.v", {"v"}}}},
    {"product", "project(tanh(linear(q * k)))", {{"linear1.weight", {"hidden.weight"}}, {"project1.v", {"v"}}}},
    {"minus", "project(tanh(linear(k - q)))", {{"linear1.weight", {"hidden.weight"}}, {"project1.v", {"v"}}}},
    {"none", "0"},
    {"distance", "-norm(q - k)^2 / sqrt(d)"},
    {"cosine", "param(10) * dot(q, k) / (norm(q) * norm(k))", {{"param1", {"gain"}}}},
    {"linear", "log(dot(relu(q) + exp(min(q, 0)), relu(k) + exp(min(k, 0))))"},
};

class EachTwin : public ::testing::TestWithParam<Twin> {};
INSTANTIATE_TEST_SUITE_P(, EachTwin, ::testing::ValuesIn(twins), [](const auto& each) { return each.param.score; });

TEST_P(EachTwin, IsItsFormulaGivenTheSameWeights) {
  const Twin& twin = GetParam();
  const Batch batch{sentences({3, 7, 1}), sentences({2, 4, 6}, 2)};
  for (ModelConfig config : {tiny_transformer(2), tiny_rnn()}) {
    const auto with = [&](const AttentionConfig& attention) {
      config.encoder.self_attention = config.decoder.self_attention = {attention};
      config.decoder.attention = {attention};
      return config;
    };
    Subject built_in(with({twin.score}));
    Subject written(with({.score = "formula", .formula = twin.formula}));
    for (auto& [name, value] : written.weights.named) {
      const size_t cut = name.find(".score.");
      if (cut == std::string::npos) {
        value = built_in.weights.named.at(name);
        continue;
      }
      const std::string scope = name.substr(0, cut) + ".score.";
      Matrix whole;
      for (const std::string& part : twin.weights.at(name.substr(scope.size()))) {
        whole = beside(whole, built_in.weights.named.at(scope + part));
      }
      // The cosine's one gain serves every head.
      value = whole + 0 * value;
    }
    written.weights.bind();
    EXPECT_TRUE(close(written.logits(batch), built_in.logits(batch)));
  }
}

TEST(Alibi, IsAFormulaInADecoder) {
  const Batch batch{sentences({3, 7, 1}), sentences({2, 4, 6}, 2)};
  ModelConfig config = tiny_model(EncoderType::rnn, DecoderType::transformer);
  config.positions = "alibi";
  Subject built_in(config);
  config.positions = "none";
  config.decoder.self_attention = {
      {.score = "formula", .formula = "dot(q, k) / sqrt(d) - 2^(-8 * head / heads) * (i - j)"}};
  EXPECT_TRUE(close(Subject(config).logits(batch), built_in.logits(batch)));
}

}  // namespace
}  // namespace heed::testing
