#include "train/optim/muon.hpp"

#include <algorithm>
#include <cmath>

namespace heed {
namespace {

constexpr std::string_view kernel_name = "optimiser, Muon";
constexpr int newton_schulz_steps = 5;

Tensor times(Workspace& workspace, const Operand& a, const Operand& b) {
  Tensor c = workspace.tensor(a.rows(), b.cols());
  workspace.run(kernel_name)->gemm(a, b, {c}, {});
  return c;
}

/// Returns a I + b G + c G^2, with Jordan's coefficients. Multiplying a matrix whose Gram matrix is G [n, n] by this
/// is one Newton-Schulz step.
Tensor step_factor(Workspace& workspace, const Tensor& gram) {
  Tensor factor = times(workspace, {gram}, {gram});
  workspace.run(kernel_name)->axpby(-4.775F, gram, 2.0315F, factor);
  const Tensor one = workspace.filled(1, 1, 1);
  workspace.run(kernel_name)->axpby(3.4445F, one, 1, factor.diagonal());
  return factor;
}

}  // namespace

Tensor orthogonalised(Workspace& workspace, Tensor x) {
  workspace.run(kernel_name)->normalize_rows(x.reshaped(static_cast<int>(x.size())), 1, 1e-12);

  const bool tall = x.rows > x.cols;
  const auto gram_of = [&](const Tensor& m) {
    return tall ? times(workspace, transposed(m), {m}) : times(workspace, {m}, transposed(m));
  };
  const auto applied = [&](const Tensor& factor) {
    return tall ? times(workspace, {x}, {factor}) : times(workspace, {factor}, {x});
  };
  if (std::max(x.rows, x.cols) < 2 * std::min(x.rows, x.cols)) {
    for (int i = 0; i < newton_schulz_steps; ++i) x = applied(step_factor(workspace, gram_of(x)));
    return x;
  }

  // For a long matrix it is cheaper to take the steps on the small Gram matrix, and apply their product once.
  Tensor gram = gram_of(x);
  Tensor factor = step_factor(workspace, gram);
  Tensor product = factor;
  for (int i = 1; i < newton_schulz_steps; ++i) {
    gram = times(workspace, {factor}, {times(workspace, {gram}, {factor})});
    factor = step_factor(workspace, gram);
    product = tall ? times(workspace, {product}, {factor}) : times(workspace, {factor}, {product});
  }
  return applied(product);
}

void muon(Workspace& workspace, const MuonStep& step, const View& gradient, const View& momentum, const View& weights) {
  workspace.run(kernel_name)->axpby(step.gradient_scale, gradient, step.momentum, momentum);
  Tensor ahead = workspace.copy(momentum);
  workspace.run(kernel_name)->axpby(step.gradient_scale, gradient, step.momentum, ahead);
  const Tensor direction = orthogonalised(workspace, std::move(ahead));
  const float shape_factor =
      std::sqrt(std::max(1.0F, static_cast<float>(weights.rows) / static_cast<float>(weights.cols)));
  workspace.run(kernel_name)->axpby(-step.rate * shape_factor, direction, step.keep, weights);
}

}  // namespace heed
