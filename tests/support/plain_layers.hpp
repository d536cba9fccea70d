#pragma once

#include <functional>
#include <map>
#include <stdexcept>
#include <string>

#include "nn/config.hpp"
#include "support/formulas.hpp"

// The formula of each registered kind of layer, for one sentence and in double precision.
namespace heed::testing {

using NamedWeights = std::map<std::string, Matrix>;

namespace plain {

/// Holds the weights under one name.
struct Scope {
  const NamedWeights* all;
  std::string prefix;

  Scope operator/(const std::string& child) const { return {all, prefix + child + '.'}; }
  Scope layer(int index) const { return *this / "layers" / std::to_string(index); }
  const Matrix& operator[](const std::string& name) const { return all->at(prefix + name); }
  /// These return W x, and W x + b, for each row x.
  Matrix times(const Matrix& x) const { return matmul(x, (*this)["weight"].t()); }
  Matrix affine(const Matrix& x) const { return times(x) + (*this)["bias"]; }
};

/// Returns v' tanh(x) for each row x.
inline Matrix v_tanh(const Scope& w, const Matrix& x) { return matmul(tanh(x), w["v"].t()); }

/// Says where one head of a query stands.
struct Query {
  int head;
  int heads;
  int position;
  /// It sees this many keys.
  double seen = 0;
  bool causal = false;
  /// This has a row of weights for each earlier step.
  Matrix earlier;
};

/// Row p of each matrix x is the token at position p. By default a place does nothing.
struct PositionFormula {
  std::function<Matrix(const Scope&, const ModelConfig&, const Matrix& x)> embed = [](const Scope&, const ModelConfig&,
                                                                                      const Matrix& x) { return x; };
  /// x holds the queries or the keys of one head.
  std::function<Matrix(const Matrix& x)> transform = [](const Matrix& x) { return x; };
  std::function<double(const Scope&, const Query&, int key)> bias = [](const Scope&, const Query&, int) { return 0.0; };
};

/// The registered score `formula` is tested with this one, unless a test writes its own.
inline constexpr const char* usual_formula =
    "project(tanh(linear(q) + linear(k))) + dot(q, k) / n - param(0.3) * abs(i - j) * head / heads";

struct LayerFormulas {
  /// A score takes one query and the keys h, and gives a column.
  std::map<std::string, std::function<Matrix(const Scope&, const Matrix& q, const Matrix& h)>> scores;
  /// These scores need the query's place too. A formula is listed under its text.
  std::map<std::string, std::function<Matrix(const Scope&, const Matrix& q, const Matrix& h, const Query&)>>
      placed_scores;
  /// A normaliser takes a row of scores, and a row with 1 for each key that is seen and 0 for the others.
  std::map<std::string, std::function<Matrix(const Matrix& scores, const Matrix& seen)>> normalizers;
  std::map<std::string, PositionFormula> positions;
  std::map<std::string, std::function<Matrix(const Scope&, const ModelConfig&, const Matrix& x)>> norms;
  std::map<std::string, std::function<Matrix(const Scope&, const Matrix& x)>> feed_forwards;
};

LayerFormulas& layer_formulas();

template <typename Formula>
const Formula& formula_of(const std::map<std::string, Formula>& formulas, const std::string& name) {
  if (!formulas.contains(name)) {
    throw std::logic_error("write out the formula of '" + name + "' in tests/support/plain_layers.cpp");
  }
  return formulas.at(name);
}

}  // namespace plain
}  // namespace heed::testing
