#pragma once

#include "tensor/workspace.hpp"

namespace heed {

/// The matrix with the singular vectors of `x` and singular values near one, by five Newton-Schulz steps.
Tensor orthogonalised(Workspace& workspace, Tensor x);

struct MuonStep {
  float gradient_scale;
  float momentum;
  float rate;
  /// What weight decay leaves of the weights.
  float keep;
};

/// Muon (Jordan et al. 2024): a step along the orthogonalised Nesterov momentum.
void muon(Workspace& workspace, const MuonStep& step, const View& gradient, const View& momentum, const View& weights);

}  // namespace heed
