#pragma once

#include <vector>

#include "nn/attention/formula/formula.hpp"
#include "nn/attention/score.hpp"

namespace heed {

/// Computes the score that the config's `formula` writes out, with one operation on the tape for each term.
class FormulaMechanism final : public Mechanism {
 public:
  FormulaMechanism(const ParameterScope& scope, const ScoreConfig& config);

  /// Returns the terms of the key that a pair needs, side by side.
  Var prepare(Context& context, const Var& keys) const override;
  AttentionOutput attend(Context& context, const AttentionInput& input, const Readout& readout) const override;
  ScoreTraits traits() const override {
    return {.pair_floats = pair_floats_, .ignores_keys = formula_[formula_.result].level < Level::key};
  }

 private:
  class Evaluation;

  Formula formula_;
  Heads heads_;
  std::vector<Parameter> params_;
  std::vector<Linear> linears_;
  std::vector<Projection> projects_;
  /// prepare() returns these terms.
  std::vector<int> cached_;
  int pair_floats_ = 0;
};

}  // namespace heed
