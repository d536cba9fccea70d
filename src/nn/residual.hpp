#pragma once

#include <memory>
#include <vector>

#include "nn/norm.hpp"

namespace heed {

/// Holds the dropout, residual sums and norms around a stack of sublayers f, where x is [T, D].
///   pre-norm:  x = x + dropout(f(norm(x))), with one more norm at the end
///   post-norm: x = norm(x + dropout(f(x)))
/// Either way a sum is followed by a norm, so the two can be one kernel.
class ResidualStack {
 public:
  ResidualStack(const ParameterScope& scope, const LayerConfig& config);

  /// Adds the next sublayer's norm, which has this scope.
  void add_sublayer(const ParameterScope& norm_scope, const LayerConfig& config);

  /// This is one pass up the stack.
  class Stream {
   public:
    /// x is the stack's input, [T, D]. The T `row_keys` choose the dropout masks.
    Stream(Context& context, const ResidualStack& stack, Var x, Indices row_keys);

    /// Returns what the next sublayer reads, [T, D]. After the last sublayer this is the stack's output.
    const Var& top() const { return state_.normed; }
    /// Takes that sublayer's output, [T, D].
    void add(const Var& branch);

   private:
    Context* context_;
    const ResidualStack* stack_;
    Indices row_keys_;
    size_t done_ = 0;
    SumAndNorm state_;
  };

 private:
  /// With pre-norm, returns the norm before the sublayer `index`, or else the final one.
  const Norm& norm_before(size_t index) const { return index < norms_.size() ? *norms_[index] : *final_norm_; }

  Dropout input_dropout_;
  std::unique_ptr<Norm> input_norm_;
  /// Only pre-norm has this.
  std::unique_ptr<Norm> final_norm_;
  std::vector<std::unique_ptr<Norm>> norms_;
  std::vector<Dropout> dropouts_;
};

}  // namespace heed
