#include "train/optim/muon.hpp"

#include <algorithm>
#include <cmath>

namespace heed {
namespace {

constexpr std::string_view kernel_name = "optimiser, Muon";
constexpr int newton_schulz_steps = 5;

/// Multiplies stacks of `count` matrices.
Tensor times(Workspace& workspace, int count, const Operand& a, const Operand& b) {
  Tensor c = workspace.tensor(a.transposed ? count * a.view.cols : a.view.rows,
                              b.transposed ? b.view.rows / count : b.view.cols);
  workspace.run(kernel_name)->gemm_stacked(a, b, c, count);
  return c;
}

/// Returns a I + b G + c G^2, with Jordan's coefficients. Multiplying a matrix whose Gram matrix is G [n, n] by this
/// is one Newton-Schulz step.
Tensor step_factor(Workspace& workspace, int count, const Tensor& gram) {
  Tensor factor = times(workspace, count, {gram}, {gram});
  workspace.run(kernel_name)->axpby(-4.775F, gram, 2.0315F, factor);
  // A stack's diagonals are not evenly spaced, so it gets whole unit matrices.
  const int n = gram.cols;
  const Tensor unit = count == 1 ? workspace.filled(1, 1, 1) : workspace.filled(n, n, 0);
  if (count > 1) workspace.run(kernel_name)->fill(unit.diagonal(), 1);
  workspace.run(kernel_name)
      ->axpby(3.4445F, unit.reshaped(static_cast<int>(unit.size())), 1,
              count == 1 ? factor.diagonal() : factor.reshaped(n * n));
  return factor;
}

}  // namespace

Tensor orthogonalised(Workspace& workspace, Tensor x, int count) {
  const int rows = x.rows / count;
  workspace.run(kernel_name)->normalize_rows(x.reshaped(rows * x.cols), 1, 1e-12);

  const bool tall = rows > x.cols;
  const auto product_of = [&](const Operand& a, const Operand& b) { return times(workspace, count, a, b); };
  const auto gram_of = [&](const Tensor& m) {
    return tall ? product_of(transposed(m), {m}) : product_of({m}, transposed(m));
  };
  const auto applied = [&](const Tensor& factor, const Tensor& m) {
    return tall ? product_of({m}, {factor}) : product_of({factor}, {m});
  };
  if (std::max(rows, x.cols) < 2 * std::min(rows, x.cols)) {
    for (int i = 0; i < newton_schulz_steps; ++i) x = applied(step_factor(workspace, count, gram_of(x)), x);
    return x;
  }

  // For a long matrix it is cheaper to take the steps on the small Gram matrix, and apply their product once.
  Tensor gram = gram_of(x);
  Tensor factor = step_factor(workspace, count, gram);
  Tensor product = factor;
  for (int i = 1; i < newton_schulz_steps; ++i) {
    gram = product_of({factor}, {product_of({gram}, {factor})});
    factor = step_factor(workspace, count, gram);
    product = applied(factor, product);
  }
  return applied(product, x);
}

void muon(Workspace& workspace, const MuonStep& step, std::span<const MuonMatrix> matrices) {
  const int count = static_cast<int>(matrices.size());
  const int rows = matrices[0].weights.rows;
  const int cols = matrices[0].weights.cols;
  Tensor ahead = workspace.tensor(count * rows, cols);
  for (int i = 0; i < count; ++i) {
    const MuonMatrix& own = matrices[i];
    workspace.run(kernel_name)->axpby(step.gradient_scale, own.gradient, step.momentum, own.momentum);
    workspace.run(kernel_name)->axpby(1, own.momentum, 0, ahead.row_range(i * rows, rows));
    workspace.run(kernel_name)
        ->axpby(step.gradient_scale, own.gradient, step.momentum, ahead.row_range(i * rows, rows));
  }
  const Tensor directions = orthogonalised(workspace, std::move(ahead), count);
  const float shape_factor = std::sqrt(std::max(1.0F, static_cast<float>(rows) / static_cast<float>(cols)));
  for (int i = 0; i < count; ++i)
    workspace.run(kernel_name)
        ->axpby(-step.rate * shape_factor, directions.row_range(i * rows, rows), step.keep, matrices[i].weights);
}

}  // namespace heed
