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
  scores["cosine"] = [](const Scope& w, M q, M h) {
    return w["gain"] * (q * h).row_sums() / sqrt(((q * q).sum() + 1e-12) * (h * h).row_sums());
  };
  // The softmax of a logarithm divides by the sum.
  scores["linear"] = [](const Scope&, M q, M h) {
    const Matrix products = activation(Activation::elu_plus_one, q) * activation(Activation::elu_plus_one, h);
    return activation(Activation::log, products.row_sums());
  };
}

void add_placed_scores(LayerFormulas& formulas) {
  auto& scores = formulas.placed_scores;
  using M = const Matrix&;
  scores["coverage"] = [](const Scope& w, M q, M h, const Query& query) {
    const Matrix coverage = query.position == 0 ? Matrix(0) : query.earlier.column_sums().t();
    return v_tanh(w, (w / "key").times(h) + (w / "query").times(q) + coverage * w["coverage.v"]);
  };
  scores["location"] = [](const Scope& w, M q, M h, const Query& query) {
    const Matrix around(h.rows, 15, [&](int j, int tap) {
      const int seen = j + tap - 7;
      return query.position > 0 && seen >= 0 && seen < h.rows ? query.earlier(query.position - 1, seen) : 0;
    });
    const Matrix location = (w / "location").times((w / "filters").times(around));
    return v_tanh(w, (w / "key").times(h) + (w / "query").times(q) + location);
  };
  scores[usual_formula] = [](const Scope& w, M q, M h, const Query& query) {
    const Matrix distances(h.rows, 1, [&](int j, int /*col*/) { return std::abs(query.position - j); });
    return v_tanh(w / "project1", (w / "linear1").times(q) + (w / "linear2").times(h)) +
           (q * h).row_sums() / query.seen - w["param1"](0, query.head) * distances * (query.head + 1) / query.heads;
  };
}

void add_relative_positions(LayerFormulas& formulas) {
  formulas.positions["rotary"].transform = [](const Matrix& x) {
    const int half = x.cols / 2;
    return Matrix(x.rows, x.cols, [&](int p, int j) {
      const double angle = p / std::pow(10000, 2.0 * (j % half) / x.cols);
      return x(p, j) * std::cos(angle) + (j < half ? -x(p, j + half) : x(p, j - half)) * std::sin(angle);
    });
  };
  formulas.positions["alibi"].bias = [](const Scope&, const Query& query, int key) {
    const double h = key < query.position ? query.head + 1 : query.heads - query.head - 0.5;
    return -std::pow(2, -8 * h / query.heads) * std::abs(query.position - key);
  };
  // T5's wide buckets start at these distances.
  formulas.positions["relative"].bias = [](const Scope& w, const Query& query, int key) {
    const std::vector starts = query.causal
                                   ? std::vector{16, 19, 21, 24, 27, 31, 35, 40, 46, 52, 59, 67, 77, 87, 99, 113}
                                   : std::vector{8, 12, 16, 23, 32, 46, 64, 91};
    const int distance = std::abs(query.position - key);
    const auto wide = static_cast<int>(std::ranges::count_if(starts, [&](int start) { return start <= distance; }));
    const int bucket = wide == 0 ? distance : starts[0] + wide - 1;
    return w["positions"](bucket + (key > query.position && !query.causal ? 16 : 0), query.head);
  };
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
  add_placed_scores(formulas);
  add_positions(formulas);
  add_relative_positions(formulas);
  for (const int power : {1, 2}) {
    formulas.normalizers[power == 1 ? "sparsemax" : "entmax15"] = [=](const Matrix& scores, const Matrix& seen) {
      return entmax(scores + (seen - 1) * 1e30, power);
    };
  }
  formulas.normalizers["sigmoid"] = [](const Matrix& scores, const Matrix& seen) {
    return sigmoid(scores - std::log(seen.sum())) * seen;
  };
  formulas.normalizers["softmax"] = [](const Matrix& scores, const Matrix& seen) {
    return softmax(scores + (seen - 1) * 1e30);
  };
  formulas.norms["layer"] = [](const Scope& w, const ModelConfig& config, const Matrix& x) {
    return layer_norm(x, w["gain"], w["bias"], config.norm_epsilon);
  };
  formulas.norms["rms"] = [](const Scope& w, const ModelConfig& config, const Matrix& x) {
    return x / sqrt((x * x).row_sums() / x.cols + config.norm_epsilon) * w["gain"];
  };
  const auto gated = [](Activation function) {
    return [=](const Scope& w, const Matrix& x) {
      return (w / "out").times(activation(function, (w / "gate").times(x)) * (w / "in").times(x));
    };
  };
  formulas.feed_forwards["swiglu"] = gated(Activation::swish);
  formulas.feed_forwards["geglu"] = gated(Activation::gelu);
  formulas.feed_forwards["geglu_tanh"] = gated(Activation::gelu_tanh);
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
