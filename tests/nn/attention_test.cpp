#include "nn/attention_layer.hpp"
#include "nn/names.hpp"

namespace heed::testing {
namespace {

/// One step cannot test a score that has a history. The tests of whole models do.
std::vector<ScoreName> scores_of_one_step() {
  std::vector<ScoreName> scores = score_names();
  std::erase_if(scores, [](const ScoreName& score) {
    return score_traits({.score = std::string(score.name), .formula = "0"}, {}, dim).has_history;
  });
  return scores;
}

class EachScore : public ::testing::TestWithParam<ScoreName> {
 protected:
  static AttentionConfig score(int hidden = 0) {
    return {.score = std::string(GetParam().name), .dim = hidden, .formula = plain::usual_formula};
  }
};
INSTANTIATE_TEST_SUITE_P(, EachScore, ::testing::ValuesIn(scores_of_one_step()),
                         [](const auto& each) { return std::string(each.param.name); });

TEST_P(EachScore, MatchesItsFormula) { Layer({score()}, 1, 0).expect_formula(); }

TEST_P(EachScore, MatchesItsFormulaInHeadsWithAWiderHiddenLayer) { Layer({score(21)}, 3, 0).expect_formula(); }

TEST_P(EachScore, MatchesItsFormulaWhenHeadsShareTheirKeysAndValues) {
  for (const Heads heads : {Heads{4, 2}, Heads{6, 2}, Heads{3, 1}}) Layer({score()}, heads, 0).expect_formula();
}

TEST_P(EachScore, MatchesItsFormulaInAMonotonicWindow) {
  for (const int step : {0, 5, 30}) Layer({score(), WindowType::monotonic, 2}, 1, step).expect_formula();
}

TEST_P(EachScore, MatchesItsFormulaInAPredictiveWindow) {
  for (const int heads : {1, 2}) Layer({score(), WindowType::predictive, 2 * heads - 1}, heads, 0).expect_formula();
}

TEST(Scores, KnowWhetherTheyHaveAHiddenLayer) {
  for (const char* name : {"additive", "concat", "product", "minus", "multiway", "coverage", "location"}) {
    EXPECT_TRUE(has_hidden_layer(name)) << name;
  }
  for (const char* name : {"dot", "scaled_dot", "bilinear", "none", "distance", "cosine", "linear", "formula"}) {
    EXPECT_FALSE(has_hidden_layer(name)) << name;
  }
}

// The trainer learns of a broken formula from the loss.
TEST(Normalizers, PassOnAScoreThatIsNoNumber) {
  for (const std::string_view name : normalizer_names()) {
    for (const char* formula : {"log(j - 0.5)", "sqrt(0.5 - j)", "max(log(j - 0.5), 0)", "relu(log(j - 0.5))"}) {
      Layer layer({{.score = "formula", .normalizer = std::string(name), .formula = formula}}, 1, 0);
      EXPECT_TRUE(std::isnan(Matrix(layer.run().value)(1, 0))) << name << " of " << formula;
    }
  }
}

TEST(Scores, ConcatAndAdditiveAreOneFunction) {
  const Layer layer({"additive", 7}, 1, 0);
  EXPECT_TRUE(close(layer.formula("concat"), layer.formula("additive"), 1e-14));
}

TEST(Windows, APredictedCentreMayLieAtEitherEnd) {
  Layer layer({{"dot", 0}, WindowType::predictive, 1}, 1, 0);
  layer.weights.named["window.v"] = 1e4 * layer.weights.named["window.v"];
  layer.weights.bind();
  EXPECT_TRUE(close(layer.run().value, layer.formula("dot")));
}

}  // namespace
}  // namespace heed::testing
