#include "support/plain_attention.hpp"

#include <algorithm>
#include <cmath>

namespace heed::testing::plain {
namespace {

/// The stages after the score, for one head.
struct Stages {
  const Matrix& bias;
  const std::string& normalizer;
  const Gaze& gaze;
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
  const Matrix scores = formula_of(layer_formulas().scores, name)(w, q, keys).t() + stages.bias;
  const Matrix shares = formula_of(layer_formulas().normalizers, stages.normalizer)(scores, stages.gaze.seen);
  const Matrix weights = shares * stages.gaze.damping;
  return {matmul(weights, values), weights};
}

}  // namespace

Gaze::Gaze(int keys, int first, int last)
    : seen(1, keys, [&](int /*row*/, int j) { return j >= first && j <= last ? 1 : 0; }) {}

Gaze window(const Scope& scope, const CrossAttentionConfig& config, const Matrix& q, int keys, int step) {
  if (config.window == WindowType::global) return {keys, 0, keys};
  const bool predictive = config.window == WindowType::predictive;
  const double p =
      predictive ? keys * sigmoid(v_tanh(scope, (scope / "hidden").times(q))).sum() : std::min(step, keys - 1);
  const int centre = static_cast<int>(std::round(p));
  Gaze gaze(keys, centre - config.half_width, centre + config.half_width);
  if (predictive) {
    const double sigma = config.half_width / 2.0;
    gaze.damping =
        Matrix(1, keys, [&](int /*row*/, int j) { return std::exp(-(j - p) * (j - p) / (2 * sigma * sigma)); });
  }
  return gaze;
}

Reading attend(const Scope& scope, const AttentionConfig& config, int heads, const Matrix& q, const Matrix& keys,
               const Matrix& values, const Gaze& gaze, const Matrix& bias) {
  const int width = q.cols / heads;
  const int group = q.cols / keys.cols;
  const Matrix biases = bias + Matrix(heads, keys.rows);
  Reading all;
  for (int h = 0; h < heads; ++h) {
    const int kv_col = h / group * width;
    const Reading head =
        one_head(scope / "score", config.score, q.col_range(h * width, width), keys.col_range(kv_col, width),
                 values.col_range(kv_col, width), {biases.row(h), config.normalizer, gaze});
    all = {above(all.context, head.context), above(all.weights, head.weights), above(all.mixture, head.mixture)};
  }
  return all;
}

}  // namespace heed::testing::plain
