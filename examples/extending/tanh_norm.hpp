#pragma once

#include "nn/norm.hpp"

namespace heed {

/// Computes tanh(x) * gain, which bounds each element and needs no sum over the row.
class TanhNorm final : public Norm {
 public:
  TanhNorm(const ParameterScope& scope, const LayerConfig& config)
      : gain_(scope.add("gain", 1, config.model.dim, ParameterKind::vector, {.mean = 1})) {}

  Var operator()(Context& context, const Var& x) const override {
    const Var gains = gather(context, context[gain_], context.counting(x.rows(), /*step=*/0));  // [T, D]
    return multiply(context, apply(context, Activation::tanh, x), gains);
  }

 private:
  Parameter gain_;
};

}  // namespace heed
