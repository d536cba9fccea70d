#include "models/example_layers.hpp"

#include <cmath>

#include "nn/registry.hpp"
#include "support/plain_layers.hpp"

// The examples get a namespace of their own here, so that they cannot clash with a reader's copy of them in src/.
#define heed heed::example  // NOLINT(readability-identifier-naming)
#include "extending/capped_score.hpp"
#include "extending/relu_normalizer.hpp"
#include "extending/sloped_positions.hpp"
#include "extending/squared_relu.hpp"
#include "extending/tanh_norm.hpp"
#undef heed

namespace heed::testing {

void add_example_layers() {
  using plain::Scope;
  Registries& kinds = registries();
  plain::LayerFormulas& formulas = plain::layer_formulas();
  if (formulas.scores.contains("example_capped")) return;

  kinds.scores.add<example::CappedScore>("example_capped", "5 tanh(q . h / (5 sqrt(d)))");
  formulas.scores["example_capped"] = [](const Scope&, const Matrix& q, const Matrix& h) {
    return 5 * plain::tanh((q * h).row_sums() / (5 * std::sqrt(q.cols)));
  };
  kinds.normalizers.add<example::ReluNormalizer>("example_relu");
  formulas.normalizers["example_relu"] = [](const Matrix& scores, const Matrix& seen) {
    return plain::activation(Activation::relu, scores) * seen / seen.sum();
  };
  kinds.positions.add<example::SlopedPositions>("example_sloped");
  formulas.positions["example_sloped"].bias = [](const Scope& w, const plain::Query& query, int key) {
    return w["slopes"](0, query.head) * (key - query.position);
  };
  kinds.norms.add<example::TanhNorm>("example_tanh");
  formulas.norms["example_tanh"] = [](const Scope& w, const ModelConfig&, const Matrix& x) {
    return plain::tanh(x) * w["gain"];
  };
  kinds.feed_forwards.add<example::SquaredRelu>("example_squared_relu");
  formulas.feed_forwards["example_squared_relu"] = [](const Scope& w, const Matrix& x) {
    const Matrix hidden = plain::activation(Activation::relu, (w / "in").affine(x));
    return (w / "out").affine(hidden * hidden);
  };
}

}  // namespace heed::testing
