// The general operations, the fused layers, and the optimiser's passes.
#include <algorithm>

#include "backend/gpu/backend.hpp"

namespace heed::gpu {

void GpuBackend::fill(const View& x, float value) { each_element("fill", x, x, value); }

void GpuBackend::axpby(float a, const View& x, float b, const View& y) {
  View rows = x;
  if (x.rows == 1) rows.stride = 0;
  each_element("axpby", y, a, rows, b, y);
}

void GpuBackend::multiply(const View& a, const View& b, const Target& out) {
  each_element("multiply", a, a, b, b.cols != a.cols, out);
}

void GpuBackend::apply(Activation function, const View& x, const View& y) {
  each_element("apply", x, static_cast<int>(function), x, y);
}

void GpuBackend::apply_backward(Activation function, const View& saved, const View& gradient) {
  each_element("apply_backward", saved, static_cast<int>(function), saved, gradient);
}

void GpuBackend::combine(Combination function, const View& a, const View& b, const View& out) {
  each_element("combine", a, static_cast<int>(function), a, b, out);
}

void GpuBackend::combine_backward(Combination function, const View& a, const View& b, const View& a_gradient,
                                  const View& b_gradient) {
  each_element("combine_backward", a, static_cast<int>(function), a, b, a_gradient, b_gradient);
}

void GpuBackend::sum_down(const View& x, const Target& sums, const ResidualNorm* norm, const View& weighted) {
  // A tall matrix has too few strips to fill a card, so it is first summed in bands.
  constexpr int tallest = 4096;
  constexpr int band = 1024;
  const int strips = ceil_div<int>(x.cols, strip_cols);
  const View input = norm != nullptr ? norm->sum : View();
  const View moments = norm != nullptr ? norm->moments : View();
  if (x.rows <= tallest || (own_ && x.buffer == own_->all().buffer))
    return queue_.launch("sum_rows", strips, x.rows, x.cols, x.rows, x, sums, input, moments, weighted);
  const int bands = ceil_div(x.rows, band);
  const View parts = own_matrix(2 * bands, x.cols);
  const View weighted_parts = weighted ? parts.row_range(bands, bands) : View();
  queue_.launch("sum_rows", strips * bands, x.rows, x.cols, band, x, Target{parts}, input, moments, weighted_parts);
  if (sums.view) sum_rows(parts.row_range(0, bands), sums);
  if (weighted) sum_rows(weighted_parts, {weighted, sums.accumulate});
}

void GpuBackend::sum_rows(const View& x, const Target& row) { sum_down(x, row, nullptr, {}); }

void GpuBackend::sum_columns(const View& x, const View& column) { each_team("sum_columns", x.rows, x.cols, x, column); }

void GpuBackend::gather(const View& table, const IndexView& indices, const View& out) {
  each_element("gather", out, table, indices, out);
}

void GpuBackend::scatter(const View& rows, const IndexView& indices, const View& table) {
  each_element("scatter", rows, rows, indices, table);
}

void GpuBackend::dropout(const View& x, const DropoutMask& mask, const View& y) {
  each_element("dropout", x, x, mask, y);
}

void GpuBackend::residual_norm(const View& residual, const View& branch, const ResidualNorm& norm, const View& normed) {
  each_team("residual_norm", branch.rows, branch.cols, residual, branch, norm.mask, norm.gain, norm.bias, norm.epsilon,
            norm.sum, norm.moments, normed);
}

void GpuBackend::residual_norm_backward(const ResidualNorm& norm, const ResidualNormGradients& gradients) {
  // These sums come first, because the branch's gradient may overwrite what they read.
  sum_down(gradients.normed, {norm.bias ? gradients.bias : View(), true}, &norm, gradients.gain);
  each_team("residual_norm_backward", norm.sum.rows, norm.sum.cols, norm.mask, norm.gain, static_cast<bool>(norm.bias),
            norm.sum, norm.moments, gradients.normed, gradients.sum, gradients.branch);
}

void GpuBackend::gru(const CellStep& step, const View& output) {
  each_element("gru", output, step.input_gates, step.state_gates, step.previous, output, View(), View(), View(),
               View());
}

void GpuBackend::gru_backward(const CellStep& step, const View& output_gradient, const CellStep& gradients) {
  each_element("gru", output_gradient, step.input_gates, step.state_gates, step.previous, View(), output_gradient,
               gradients.input_gates, gradients.state_gates, gradients.previous);
}

void GpuBackend::lstm(const CellStep& step, const View& output, const View& memory) {
  each_element("lstm", output, step.input_gates, step.state_gates, step.previous, output, memory, View(), View(),
               View());
}

void GpuBackend::lstm_backward(const CellStep& step, const View& output_gradient, const View& memory_gradient,
                               const CellStep& gradients) {
  each_element("lstm", output_gradient, step.input_gates, step.state_gates, step.previous, output_gradient,
               memory_gradient, gradients.input_gates, gradients.state_gates, gradients.previous);
}

void GpuBackend::rotate(const View& x, const View& angles, float direction, const Target& out) {
  each_element("rotate_pairs", x.rows, x.cols / 2, x, angles, angles.cols / 2, direction, out);
}

void GpuBackend::sum_and_square(std::span<const View> terms, const View& squared_norm) {
  const View& sum = terms[0];
  for (const View& term : terms.subspan(1)) axpby(1, term, 1, sum);
  const View parts = own_matrix(1, element_groups(sum.rows, sum.cols));
  each_element("sum_squares", sum, sum, parts);
  add_up(parts, {squared_norm});
}

void GpuBackend::normalize_rows(const View& x, float length, double epsilon) {
  queue_.launch("normalize_rows", x.rows, x.cols, x, length, static_cast<float>(epsilon));
}

void GpuBackend::adam(const AdamStep& step, const View& gradient, const View& m, const View& v, const View& weights) {
  each_element("adam", gradient, step.gradient_scale, step.beta1, step.beta2, step.epsilon, step.rate,
               step.v_correction, step.keep, gradient, m, v, weights);
}

}  // namespace heed::gpu
