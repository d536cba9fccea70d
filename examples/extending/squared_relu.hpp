#pragma once

#include "nn/feed_forward.hpp"

namespace heed {

/// Computes W_out relu(W_in x + b_in)^2 + b_out.
class SquaredRelu final : public FeedForward {
 public:
  SquaredRelu(const ParameterScope& scope, const LayerConfig& config)
      : in_(scope / "in", config.model.dim, config.stack.ffn_dim),
        out_(scope / "out", config.stack.ffn_dim, config.model.dim) {}

  Var operator()(Context& context, const Var& x) const override {
    const Var hidden = in_(context, x, Activation::relu);  // [T, ffn_dim]
    return out_(context, multiply(context, hidden, hidden));
  }

 private:
  Linear in_;
  Linear out_;
};

}  // namespace heed
