#include "support/plain_attention.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace heed::testing::plain {
namespace {

/// v' tanh(x) for each row x.
Matrix v_tanh(const Scope& w, const Matrix& x) { return matmul(tanh(x), w["v"].t()); }

/// f(q, h) for each row h.
Matrix scores(const Scope& w, const std::string& name, const Matrix& q, const Matrix& h) {
  if (name == "dot") return (q * h).row_sums();
  if (name == "scaled_dot") return (q * h).row_sums() / std::sqrt(q.cols);
  if (name == "bilinear") return matmul(h, matmul(w["key.weight"].t(), q.t()));
  if (name == "additive") return v_tanh(w, (w / "key").times(h) + (w / "query").times(q));
  if (name == "concat") {
    const Matrix whole = beside(w["key.weight"], w["query.weight"]);
    return v_tanh(w, matmul(beside(h, q + Matrix(h.rows, q.cols)), whole.t()));
  }
  if (name == "product") return v_tanh(w, (w / "hidden").times(h * q));
  if (name == "minus") return v_tanh(w, (w / "hidden").times(h - q));
  if (name == "distance") return ((q - h) * (q - h)).row_sums() / -std::sqrt(q.cols);
  throw std::logic_error("write out the formula of the score '" + name + "' in " + __FILE__);
}

Reading one_head(const Scope& w, const std::string& name, const Matrix& q, const Matrix& keys, const Matrix& values,
                 const Gaze& gaze) {
  if (name == "multiway") {
    Reading ways;
    for (const char* way : {"concat", "bilinear", "product", "minus"}) {
      const Reading one = one_head(w / way, way, q, keys, values, gaze);
      ways = {above(ways.context, one.context), above(ways.weights, one.weights)};
    }
    const Scope mixer = w / "mixer";
    const Matrix m = v_tanh(mixer, (mixer / "key").times(ways.context) + (mixer / "query").times(q));
    const Matrix shares = softmax(m.t());
    return {matmul(shares, ways.context), matmul(shares, ways.weights), shares};
  }
  const Matrix shares =
      name == "none" ? gaze.seen / gaze.seen.sum() : softmax(scores(w, name, q, keys).t() + (gaze.seen - 1) * 1e30);
  const Matrix weights = shares * gaze.damping;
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

Reading attend(const Scope& scope, const std::string& score, int heads, const Matrix& q, const Matrix& keys,
               const Matrix& values, const Gaze& gaze) {
  Reading all;
  for (int col = 0, width = q.cols / heads; col < q.cols; col += width) {
    const Reading head = one_head(scope / "score", score, q.col_range(col, width), keys.col_range(col, width),
                                  values.col_range(col, width), gaze);
    all = {above(all.context, head.context), above(all.weights, head.weights), above(all.mixture, head.mixture)};
  }
  return all;
}

}  // namespace heed::testing::plain
