#pragma once

#include <cmath>

#include "autodiff/ops/general.hpp"
#include "autodiff/ops/layers.hpp"
#include "nn/parameters.hpp"

namespace heed {

enum class Bias { with, without };

/// Computes activation(x W' + b), from [T, in] to [T, out].
class Linear {
 public:
  /// W starts as Glorot and Bengio (2010) advise, and b at zero.
  Linear(const ParameterScope& scope, int in, int out, Bias bias = Bias::with)
      : weight_(scope.add("weight", out, in, ParameterKind::matrix,
                          {.spread = std::sqrt(2.0F / static_cast<float>(in + out))})),
        bias_(bias == Bias::with ? scope.add("bias", 1, out, ParameterKind::vector, {}) : Parameter{}) {}

  Var operator()(Context& context, const Var& x, Activation activation = Activation::identity) const {
    return linear(context, x, weight_, bias_, activation);
  }

 private:
  Parameter weight_;
  Parameter bias_;
};

/// Computes v . x for each row, from [T, dim] to [T, 1].
class Projection {
 public:
  Projection(const ParameterScope& scope, int dim)
      : v_(scope.add("v", 1, dim, ParameterKind::vector, {.spread = 1 / std::sqrt(static_cast<float>(dim))})) {}

  Var operator()(Context& context, const Var& x) const { return row_dot(context, x, vector(context)); }
  const Var& vector(Context& context) const { return context[v_]; }

 private:
  Parameter v_;
};

}  // namespace heed
