#pragma once

#include "nn/attention/scores/additive.hpp"

// These scores read the weights that an RNN decoder's earlier steps gave to the source.
namespace heed {

/// Computes v' tanh(W h_j + U q + w cov_j), where cov_j is the sum of the earlier steps' weights on j (Tu et al. 2016;
/// See, Liu and Manning 2017).
class CoverageMechanism final : public Mechanism {
 public:
  CoverageMechanism(const ParameterScope& scope, const ScoreConfig& config);

  Var prepare(Context& context, const Var& keys) const override { return additive_.prepare(context, keys); }
  AttentionOutput attend(Context& context, const AttentionInput& input, const Readout& readout) const override;
  ScoreTraits traits() const override { return {.has_history = true, .pair_floats = hidden_}; }

 private:
  AdditiveScore additive_;
  Projection w_;
  int hidden_;
};

/// Computes v' tanh(W h_j + U q + V (F * a')_j), where F * a' is a convolution over the last step's weights (Chorowski
/// et al. 2015).
class LocationMechanism final : public Mechanism {
 public:
  LocationMechanism(const ParameterScope& scope, const ScoreConfig& config);

  Var prepare(Context& context, const Var& keys) const override { return additive_.prepare(context, keys); }
  AttentionOutput attend(Context& context, const AttentionInput& input, const Readout& readout) const override;
  ScoreTraits traits() const override { return {.has_history = true, .pair_floats = hidden_ + filters + taps}; }

 private:
  // The paper's 10 filters span 201 frames of speech. A sentence has far fewer tokens.
  static constexpr int filters = 10;
  static constexpr int taps = 15;

  AdditiveScore additive_;
  Linear f_;
  Linear v_;
  int hidden_;
};

}  // namespace heed
