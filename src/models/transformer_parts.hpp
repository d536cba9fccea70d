#pragma once

#include "models/config.hpp"
#include "nn/attention/attention.hpp"
#include "nn/token_shift.hpp"

// What the Transformer's encoder and decoder share.
namespace heed {

class FeedForward {
 public:
  FeedForward(const ParameterScope& scope, int dim, const StackConfig& stack)
      : in_(scope / "in", dim, stack.ffn_dim),
        out_(scope / "out", stack.ffn_dim, dim),
        activation_(stack.activation == "relu"   ? Activation::relu
                    : stack.activation == "gelu" ? Activation::gelu
                                                 : Activation::swish) {}

  Var operator()(Context& context, const Var& x) const { return out_(context, in_(context, x, activation_)); }

 private:
  Linear in_;
  Linear out_;
  Activation activation_;
};

inline AttentionShape self_attention_shape(int dim, const StackConfig& stack) {
  return {dim, stack.heads, stack.self_attention.score, stack.self_attention.dim};
}

}  // namespace heed
