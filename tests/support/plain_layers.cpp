#include "support/plain_layers.hpp"

#include <algorithm>
#include <cmath>

namespace heed::testing::plain {
namespace {

void add_scores(LayerFormulas& formulas) {
  auto& scores = formulas.scores;
  using M = const Matrix&;
  scores["dot"] = [](const Scope&, M q, M h) { return (q * h).row_sums(); };
  scores["scaled_dot"] = [](const Scope&, M q, M h) { return (q * h).row_sums() / std::sqrt(q.cols); };
  scores["bilinear"] = [](const Scope& w, M q, M h) { return matmul(h, matmul(w["key.weight"].t(), q.t())); };
  scores["additive"] = [](const Scope& w, M q, M h) {
    return v_tanh(w, (w / "key").times(h) + (w / "query").times(q));
  };
  scores["concat"] = [](const Scope& w, M q, M h) {
    const Matrix whole = beside(w["key.weight"], w["query.weight"]);
    return v_tanh(w, matmul(beside(h, q + Matrix(h.rows, q.cols)), whole.t()));
  };
  scores["product"] = [](const Scope& w, M q, M h) { return v_tanh(w, (w / "hidden").times(h * q)); };
  scores["minus"] = [](const Scope& w, M q, M h) { return v_tanh(w, (w / "hidden").times(h - q)); };
  scores["none"] = [](const Scope&, M /*q*/, M h) { return Matrix(h.rows, 1); };
  scores["distance"] = [](const Scope&, M q, M h) { return ((q - h) * (q - h)).row_sums() / -std::sqrt(q.cols); };
}

void add_positions(LayerFormulas& formulas) {
  formulas.positions["none"] = {};
  formulas.positions["sinusoidal"].embed = [](const Scope&, const ModelConfig&, const Matrix& x) {
    const int half = x.cols / 2;
    return x + Matrix(x.rows, x.cols, [&](int p, int j) {
             const double angle = p / std::pow(10000, 2.0 * (j % half) / x.cols);
             return j < half ? std::sin(angle) : std::cos(angle);
           });
  };
  formulas.positions["learned"].embed = [](const Scope& w, const ModelConfig& config, const Matrix& x) {
    return x + Matrix(x.rows, x.cols,
                      [&](int p, int j) { return w["positions"](std::min(p, config.max_positions - 1), j); });
  };
}

LayerFormulas built_in_formulas() {
  LayerFormulas formulas;
  add_scores(formulas);
  add_positions(formulas);
  formulas.normalizers["softmax"] = [](const Matrix& scores, const Matrix& seen) {
    return softmax(scores + (seen - 1) * 1e30);
  };
  formulas.norms["layer"] = [](const Scope& w, const ModelConfig& config, const Matrix& x) {
    return layer_norm(x, w["gain"], w["bias"], config.norm_epsilon);
  };
  const auto feed_forward = [](Activation function) {
    return
        [=](const Scope& w, const Matrix& x) { return (w / "out").affine(activation(function, (w / "in").affine(x))); };
  };
  formulas.feed_forwards["relu"] = feed_forward(Activation::relu);
  formulas.feed_forwards["gelu"] = feed_forward(Activation::gelu);
  formulas.feed_forwards["swish"] = feed_forward(Activation::swish);
  return formulas;
}

}  // namespace

LayerFormulas& layer_formulas() {
  static LayerFormulas formulas = built_in_formulas();
  return formulas;
}

}  // namespace heed::testing::plain
