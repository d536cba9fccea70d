#pragma once

#include "tensor/workspace.hpp"

namespace heed {

/// Returns a matrix with the shape and the singular vectors of x, and singular values near one. It takes five
/// Newton-Schulz steps. x must be contiguous, and is overwritten. It may be a stack of `count` matrices, one below the
/// other, each of which is taken by itself.
Tensor orthogonalised(Workspace& workspace, Tensor x, int count = 1);

struct MuonMatrix {
  View gradient;
  View momentum;
  View weights;
};

struct MuonStep {
  float gradient_scale;
  float momentum;
  float rate;
  /// This is the share of the weights that weight decay leaves.
  float keep;
};

/// Takes a step of Muon (Jordan et al. 2024), along the orthogonalised Nesterov momentum. All the matrices are
/// [out, in], g is gradient_scale * gradient, and mu is step.momentum:
///   momentum = mu * momentum + g
///   weights  = keep * weights - rate * sqrt(max(1, out / in)) * orthogonalised(mu * momentum + g)
void muon(Workspace& workspace, const MuonStep& step, std::span<const MuonMatrix> matrices);

}  // namespace heed
