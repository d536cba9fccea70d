#pragma once

#include <map>
#include <string>

#include "nn/config.hpp"
#include "support/formulas.hpp"

// Attention as docs/models.md states it, for one query at a time.
namespace heed::testing {

using NamedWeights = std::map<std::string, Matrix>;

namespace plain {

/// The weights under one name.
struct Scope {
  const NamedWeights* all;
  std::string prefix;

  Scope operator/(const std::string& child) const { return {all, prefix + child + '.'}; }
  Scope layer(int index) const { return *this / "layers" / std::to_string(index); }
  const Matrix& operator[](const std::string& name) const { return all->at(prefix + name); }
  /// W x, and W x + b, for each row x.
  Matrix times(const Matrix& x) const { return matmul(x, (*this)["weight"].t()); }
  Matrix affine(const Matrix& x) const { return times(x) + (*this)["bias"]; }
};

/// Where a query looks. Both have a column for each key.
struct Gaze {
  /// The keys first .. last, as far as there are any.
  Gaze(int keys, int first, int last);

  /// 1 or 0.
  Matrix seen;
  Matrix damping = 1;
};

Gaze window(const Scope& scope, const CrossAttentionConfig& config, const Matrix& q, int keys, int step);

/// Rows count heads.
struct Reading {
  Matrix context;
  Matrix weights;
  Matrix mixture;
};

/// Throws for a score whose formula is not written out here.
Reading attend(const Scope& scope, const std::string& score, int heads, const Matrix& q, const Matrix& keys,
               const Matrix& values, const Gaze& gaze);

}  // namespace plain
}  // namespace heed::testing
