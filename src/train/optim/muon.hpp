#pragma once

#include "tensor/workspace.hpp"

namespace heed {

/// Returns a matrix with the shape and the singular vectors of x, and singular values near one. It takes five
/// Newton-Schulz steps. x must be contiguous, and is overwritten.
Tensor orthogonalised(Workspace& workspace, Tensor x);

struct MuonStep {
  float gradient_scale;
  float momentum;
  float rate;
  /// This is the share of the weights that weight decay leaves.
  float keep;
};

/// Takes a step of Muon (Jordan et al. 2024), along the orthogonalised Nesterov momentum. All three matrices are
/// [out, in], g is gradient_scale * gradient, and mu is step.momentum:
///   momentum = mu * momentum + g
///   weights  = keep * weights - rate * sqrt(max(1, out / in)) * orthogonalised(mu * momentum + g)
void muon(Workspace& workspace, const MuonStep& step, const View& gradient, const View& momentum, const View& weights);

}  // namespace heed
