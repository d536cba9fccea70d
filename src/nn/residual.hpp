#pragma once

#include <optional>
#include <vector>

#include "autodiff/ops/layers.hpp"
#include "nn/config.hpp"
#include "nn/parameters.hpp"

namespace heed {

/// The dropout, residual sums and norms around a stack of sublayers.
///   pre-norm:  x = x + dropout(f(norm(x))), with one more norm at the end
///   post-norm: x = norm(x + dropout(f(x)))
/// Either way a sum is followed by a norm, so the two are one kernel.
class ResidualStack {
 public:
  ResidualStack(const ParameterScope& scope, int dim, NormPlace place, float epsilon, float dropout);

  /// Adds the next sublayer's norm, which has this scope.
  void add_sublayer(const ParameterScope& norm_scope);

  /// One pass up the stack.
  class Stream {
   public:
    Stream(Context& context, const ResidualStack& stack, const Var& x, Indices row_keys);

    /// What the next sublayer reads; after the last, the stack's output.
    const Var& top() const { return state_.normed; }
    /// Takes that sublayer's output.
    void add(const Var& branch);

   private:
    Context* context_;
    const ResidualStack* stack_;
    Indices row_keys_;
    size_t done_ = 0;
    SumAndNorm state_;
  };

 private:
  NormParameters make_norm(const ParameterScope& scope) const;
  /// For pre-norm: the norm before sublayer `index`, or the final one.
  const NormParameters& norm_before(size_t index) const;

  int dim_;
  float epsilon_;
  Dropout input_dropout_;
  std::optional<NormParameters> final_norm_;
  std::vector<NormParameters> norms_;
  std::vector<Dropout> dropouts_;
};

}  // namespace heed
