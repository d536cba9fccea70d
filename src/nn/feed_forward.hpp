#pragma once

#include "nn/config.hpp"
#include "nn/linear.hpp"

namespace heed {

/// The part of a Transformer layer that works on each token alone. The key `activation` names its kind.
class FeedForward {
 public:
  virtual ~FeedForward() = default;
  /// Both x and the result are [T, D].
  virtual Var operator()(Context& context, const Var& x) const = 0;
};

/// Computes W_out activation(W_in x + b_in) + b_out, through a hidden layer that is [T, ffn_dim].
template <Activation activation>
class PlainFeedForward final : public FeedForward {
 public:
  PlainFeedForward(const ParameterScope& scope, const LayerConfig& config)
      : in_(scope / "in", config.model.dim, config.stack.ffn_dim),
        out_(scope / "out", config.stack.ffn_dim, config.model.dim) {}

  Var operator()(Context& context, const Var& x) const override { return out_(context, in_(context, x, activation)); }

 private:
  Linear in_;
  Linear out_;
};

/// Computes W_out (activation(W_gate x) * W_in x), where both factors are [T, ffn_dim] (Shazeer 2020).
template <Activation activation>
class GatedFeedForward final : public FeedForward {
 public:
  GatedFeedForward(const ParameterScope& scope, const LayerConfig& config)
      : gate_(scope / "gate", config.model.dim, config.stack.ffn_dim, Bias::without),
        in_(scope / "in", config.model.dim, config.stack.ffn_dim, Bias::without),
        out_(scope / "out", config.stack.ffn_dim, config.model.dim, Bias::without) {}

  Var operator()(Context& context, const Var& x) const override {
    const Var gate = gate_(context, x, activation);
    return out_(context, multiply(context, gate, in_(context, x)));
  }

 private:
  Linear gate_;
  Linear in_;
  Linear out_;
};

}  // namespace heed
