#include "support/plain_attention.hpp"

#include <algorithm>
#include <cmath>

namespace heed::testing::plain {
namespace {

/// The stages after the score, for one head.
struct Stages {
  const Matrix& bias;
  const AttentionConfig& config;
  const Gaze& gaze;
  const Query& query;
};

Reading one_head(const Scope& w, const std::string& name, const Matrix& q, const Matrix& keys, const Matrix& values,
                 const Stages& stages) {
  if (name == "multiway") {
    Reading ways;
    for (const char* way : {"concat", "bilinear", "product", "minus"}) {
      const Reading one = one_head(w / way, way, q, keys, values, stages);
      ways = {above(ways.context, one.context), above(ways.weights, one.weights)};
    }
    const Scope mixer = w / "mixer";
    const Matrix m = v_tanh(mixer, (mixer / "key").times(ways.context) + (mixer / "query").times(q));
    const Matrix shares = softmax(m.t());
    return {matmul(shares, ways.context), matmul(shares, ways.weights), shares};
  }
  const auto& placed = layer_formulas().placed_scores;
  const auto found = placed.find(name == "formula" ? stages.config.formula : name);
  const Matrix f = found != placed.end() ? found->second(w, q, keys, stages.query)
                                         : formula_of(layer_formulas().scores, name)(w, q, keys);
  const Matrix scores = f.t() / stages.config.temperature + stages.bias;
  const Matrix shares = formula_of(layer_formulas().normalizers, stages.config.normalizer)(scores, stages.gaze.seen);
  const Matrix weights = shares * stages.gaze.damping;
  return {matmul(weights, values), weights};
}

}  // namespace

Gaze::Gaze(int query_position, int keys, int first, int last)
    : position(query_position), seen(1, keys, [&](int /*row*/, int j) { return j >= first && j <= last ? 1 : 0; }) {}

Gaze window(const Scope& scope, const CrossAttentionConfig& config, const Matrix& q, int keys, int step) {
  if (config.window == WindowType::global) return {step, keys, 0, keys};
  const bool predictive = config.window == WindowType::predictive;
  const double p =
      predictive ? keys * sigmoid(v_tanh(scope, (scope / "hidden").times(q))).sum() : std::min(step, keys - 1);
  const int centre = static_cast<int>(std::round(p));
  Gaze gaze(step, keys, centre - config.half_width, centre + config.half_width);
  if (predictive) {
    const double sigma = config.half_width / 2.0;
    gaze.damping =
        Matrix(1, keys, [&](int /*row*/, int j) { return std::exp(-(j - p) * (j - p) / (2 * sigma * sigma)); });
  }
  return gaze;
}

Reading attend(const Scope& scope, const AttentionConfig& config, int heads, const Matrix& q, const Matrix& keys,
               const Matrix& values, const Gaze& gaze, const Matrix& bias, std::span<const Reading> earlier) {
  const int width = q.cols / heads;
  const int group = q.cols / keys.cols;
  const Matrix biases = bias + Matrix(heads, keys.rows);
  Reading all;
  for (int h = 0; h < heads; ++h) {
    const int kv_col = h / group * width;
    Query query{h, heads, gaze.position, gaze.seen.sum()};
    for (const Reading& step : earlier) query.earlier = above(query.earlier, step.weights.row(h));
    const Reading head =
        one_head(scope / "score", config.score, q.col_range(h * width, width), keys.col_range(kv_col, width),
                 values.col_range(kv_col, width), {biases.row(h), config, gaze, query});
    all = {above(all.context, head.context), above(all.weights, head.weights), above(all.mixture, head.mixture)};
  }
  return all;
}

}  // namespace heed::testing::plain
