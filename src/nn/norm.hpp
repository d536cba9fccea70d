#pragma once

#include "autodiff/ops/general.hpp"
#include "autodiff/ops/layers.hpp"
#include "nn/config.hpp"
#include "nn/parameters.hpp"

namespace heed {

/// Brings each token's vector to a standard size. The key `norm_type` names its kind.
class Norm {
 public:
  virtual ~Norm() = default;

  /// Both x and the result are [T, D].
  virtual Var operator()(Context& context, const Var& x) const = 0;

  /// Returns sum = residual + dropout(branch), and that sum's norm. All are [T, D], and there may be no residual. A
  /// kind overrides this only if it has a kernel that does both in one pass.
  virtual SumAndNorm after_sum(Context& context, const Var& residual, const Var& branch, const Dropout& where,
                               const Indices& row_keys) const {
    const Var dropped = dropout(context, branch, where, row_keys);
    const Var sum = residual ? add(context, residual, dropped) : dropped;
    return {sum, (*this)(context, sum)};
  }
};

/// Has both of the usual norms, which work within each row:
///   layer norm: (x - mean) / sqrt(variance + epsilon) * gain + bias   (Ba, Kiros and Hinton 2016)
///   RMS norm:   x / sqrt(mean(x^2) + epsilon) * gain                  (Zhang and Sennrich 2019)
template <bool centred>
class FusedNorm final : public Norm {
 public:
  FusedNorm(const ParameterScope& scope, const LayerConfig& config)
      : parameters_{scope.add("gain", 1, config.model.dim, ParameterKind::vector, {.mean = 1}),
                    centred ? scope.add("bias", 1, config.model.dim, ParameterKind::vector, {}) : Parameter{},
                    config.model.norm_epsilon} {}

  Var operator()(Context& context, const Var& x) const override { return after_sum(context, {}, x, {}, {}).normed; }

  SumAndNorm after_sum(Context& context, const Var& residual, const Var& branch, const Dropout& where,
                       const Indices& row_keys) const override {
    return residual_norm(context, residual, branch, where, row_keys, parameters_);
  }

 private:
  NormParameters parameters_;
};

using LayerNorm = FusedNorm<true>;
using RmsNorm = FusedNorm<false>;

}  // namespace heed
