#include "nn/attention/attention.hpp"

#include "nn/attention/window.hpp"
#include "nn/names.hpp"
#include "support/random_weights.hpp"

namespace heed::testing {
namespace {

constexpr int dim = 12;
constexpr std::array source_offsets{0, 9, 10, 14};
constexpr std::array sentence_of_query{2, 0, 0, 1, 0};

/// One attention with its window, on queries, keys and values that are parameters too.
class Layer {
 public:
  Layer(const CrossAttentionConfig& config, int heads, int step) : Layer(config, {heads, heads}, step) {}
  Layer(const CrossAttentionConfig& config, Heads heads, int step)
      : config_(config),
        shape_{dim, heads},
        step_(step),
        attention_(ParameterScope(table_), shape_, config),
        window_(ParameterScope(table_) / "window", config, dim),
        weights(table_) {}

  Var run() {
    Context& c = weights.context;
    AttentionMask mask(window_.mask(c, c[queries_], source_offsets, sentence_of_query, step_), shape_.heads, nullptr);
    return attention_.forward(c, c[queries_], attention_.prepare_kv(c, c[keys_], c[values_]), mask);
  }

  Matrix formula(const std::string& score) const {
    const plain::Scope w{&weights.named};
    Matrix contexts;
    for (int i = 0; i < w["queries"].rows; ++i) {
      const int first = source_offsets[sentence_of_query[i]];
      const int length = source_offsets[sentence_of_query[i] + 1] - first;
      const Matrix q = w["queries"].row(i);
      const plain::Reading reading =
          plain::attend(w, {score}, shape_.heads.query, q, w["keys"].row_range(first, length),
                        w["values"].row_range(first, length), plain::window(w / "window", config_, q, length, step_));
      contexts = above(contexts, reading.context.reshaped(dim));
    }
    return contexts;
  }

  void expect_formula() {
    EXPECT_TRUE(close(run().value, formula(config_.score)));
    Random random(2);
    const Matrix d_out = random_matrix(random, sentence_of_query.size(), dim);
    const NamedWeights gradients = weights.gradients([&] { weights.pass_back(run(), d_out); });
    weights.expect_gradients(gradients, [&] { return (formula(config_.score) * d_out).sum(); });
  }

 private:
  Parameter input(const char* name, int rows, int cols) {
    return table_.add(name, rows, cols, ParameterKind::vector, {0, 1});
  }

  CrossAttentionConfig config_;
  AttentionShape shape_;
  int step_;
  ParameterTable table_;
  Parameter queries_ = input("queries", sentence_of_query.size(), dim);
  Parameter keys_ = input("keys", source_offsets.back(), shape_.kv_dim());
  Parameter values_ = input("values", source_offsets.back(), shape_.kv_dim());
  Attention attention_;
  Window window_;

 public:
  RandomWeights weights;
};

class EachScore : public ::testing::TestWithParam<ScoreName> {
 protected:
  std::string score{GetParam().name};
};
INSTANTIATE_TEST_SUITE_P(, EachScore, ::testing::ValuesIn(score_names()),
                         [](const auto& each) { return std::string(each.param.name); });

TEST_P(EachScore, MatchesItsFormula) { Layer({score}, 1, 0).expect_formula(); }

TEST_P(EachScore, MatchesItsFormulaInHeadsWithAWiderHiddenLayer) { Layer({score, 21}, 3, 0).expect_formula(); }

TEST_P(EachScore, MatchesItsFormulaWhenHeadsShareTheirKeysAndValues) {
  for (const Heads heads : {Heads{4, 2}, Heads{6, 2}, Heads{3, 1}}) Layer({score}, heads, 0).expect_formula();
}

TEST_P(EachScore, MatchesItsFormulaInAMonotonicWindow) {
  for (const int step : {0, 5, 30}) Layer({{score, 0}, WindowType::monotonic, 2}, 1, step).expect_formula();
}

TEST_P(EachScore, MatchesItsFormulaInAPredictiveWindow) {
  for (const int heads : {1, 2}) Layer({{score, 0}, WindowType::predictive, 2 * heads - 1}, heads, 0).expect_formula();
}

TEST(Scores, KnowWhetherTheyHaveAHiddenLayer) {
  std::map<std::string_view, bool> has_one;
  for (const ScoreName& score : score_names()) has_one[score.name] = score.has_hidden_layer;
  for (const char* name : {"additive", "concat", "product", "minus", "multiway"}) EXPECT_TRUE(has_one.at(name)) << name;
  for (const char* name : {"dot", "scaled_dot", "bilinear", "none", "distance"}) EXPECT_FALSE(has_one.at(name)) << name;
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
