// Dropout, layer normalisation and the gates of recurrent cells.
#include <cmath>
#include <cstdint>

#include "backend/reference/maps.hpp"
#include "base/random.hpp"

namespace heed {
namespace {

/// Returns the factor for each column of row i: 0 where it is dropped, and 1 / (1 - rate) where it is kept.
FloatRow dropout_factors(const DropoutMask& mask, std::span<const int> row_keys, int i, int cols) {
  if (mask.rate == 0) return FloatRow::Ones(cols);
  const auto key = static_cast<uint32_t>(mix(mask.key, static_cast<uint32_t>(row_keys[i])));
  const auto threshold = static_cast<int32_t>((mask.rate - 0.5) * 4294967295.0);
  FloatRow factors(cols);
  for (int j = 0; j < cols; ++j) {
    // The multipliers come from Chris Wellons's search for 32-bit hashes of low bias.
    uint32_t bits = key + 0x9e3779b9U * j;
    bits = (bits ^ (bits >> 16U)) * 0x7feb352dU;
    bits = (bits ^ (bits >> 15U)) * 0x846ca68bU;
    factors[j] = static_cast<int32_t>(bits) > threshold ? 1 / (1 - mask.rate) : 0;
  }
  return factors;
}

/// Returns gate `index` of gates [B, count * width].
auto gate(ArrayMap gates, int index, Eigen::Index width) {
  return ArrayMap(gates.data() + index * width, gates.rows(), width, Eigen::OuterStride<>(gates.outerStride()));
}

/// All are [B, D].
struct GruValues {
  GruValues(const ArrayMap& input, const ArrayMap& state, Eigen::Index width)
      : r(activated(Activation::sigmoid, gate(input, 0, width) + gate(state, 0, width))),
        z(activated(Activation::sigmoid, gate(input, 1, width) + gate(state, 1, width))),
        n(activated(Activation::tanh, gate(input, 2, width) + r * gate(state, 2, width))) {}

  FloatArray r, z, n;
};

/// All are [B, D]. c is the next memory.
struct LstmValues {
  LstmValues(const ArrayMap& input, const ArrayMap& state, const ArrayMap& last_c) {
    const auto both = [&](Activation function, int index) {
      return activated(function, gate(input, index, last_c.cols()) + gate(state, index, last_c.cols()));
    };
    i = both(Activation::sigmoid, 0);
    f = both(Activation::sigmoid, 1);
    g = both(Activation::tanh, 2);
    o = both(Activation::sigmoid, 3);
    c = f * last_c + i * g;
    tanh_c = activated(Activation::tanh, c);
  }

  FloatArray i, f, g, o, c, tanh_c;
};

}  // namespace

void ReferenceBackend::dropout(const View& x, const DropoutMask& mask, const View& y) {
  for (int i = 0; i < x.rows; ++i) row(y, i) = row(x, i) * dropout_factors(mask, mask.row_keys, i, x.cols);
}

void ReferenceBackend::residual_norm(const View& residual, const View& branch, const ResidualNorm& norm,
                                     const View& normed) {
  dropout(branch, norm.mask, norm.sum);
  if (residual) axpby(1, residual, 1, norm.sum);
  for (int i = 0; i < branch.rows; ++i) {
    const float mean = norm.bias ? row(norm.sum, i).mean() : 0;
    const FloatRow centred = row(norm.sum, i) - mean;
    const float scale = 1 / std::sqrt(centred.square().mean() + norm.epsilon);
    row(norm.moments, i) << mean, scale;
    row(normed, i) = centred * scale * row(norm.gain);
    if (norm.bias) row(normed, i) += row(norm.bias);
  }
}

void ReferenceBackend::residual_norm_backward(const ResidualNorm& norm, const ResidualNormGradients& gradients) {
  FloatArray d_sum(norm.sum.rows, norm.sum.cols);
  for (int i = 0; i < norm.sum.rows; ++i) {
    const float mean = row(norm.moments, i)[0];
    const float scale = row(norm.moments, i)[1];
    const FloatRow x = (row(norm.sum, i) - mean) * scale;
    const FloatRow d_x = row(gradients.normed, i) * row(norm.gain);
    row(gradients.gain) += row(gradients.normed, i) * x;
    if (norm.bias) row(gradients.bias) += row(gradients.normed, i);
    d_sum.row(i) = (d_x - (norm.bias ? d_x.mean() : 0) - x * (d_x * x).mean()) * scale;
  }
  put(array(gradients.sum.view), d_sum, gradients.sum.accumulate);
  dropout(gradients.sum.view, norm.mask, gradients.branch);
}

void ReferenceBackend::gru(const CellStep& step, const View& output) {
  const auto [r, z, n] = GruValues(array(step.input_gates), array(step.state_gates), output.cols);
  array(output) = (1 - z) * n + z * array(step.previous);
}

void ReferenceBackend::gru_backward(const CellStep& step, const View& output_gradient, const CellStep& gradients) {
  const int width = output_gradient.cols;
  const auto [r, z, n] = GruValues(array(step.input_gates), array(step.state_gates), width);
  const ArrayMap d_output = array(output_gradient);
  const ArrayMap d_input = array(gradients.input_gates);
  gate(d_input, 2, width) = d_output * (1 - z) * (1 - n.square());
  gate(d_input, 1, width) = d_output * (array(step.previous) - n) * z * (1 - z);
  gate(d_input, 0, width) = gate(d_input, 2, width) * gate(array(step.state_gates), 2, width) * r * (1 - r);
  array(gradients.state_gates) = d_input;
  gate(array(gradients.state_gates), 2, width) *= r;
  array(gradients.previous) = d_output * z;
}

void ReferenceBackend::lstm(const CellStep& step, const View& output, const View& memory) {
  const LstmValues cell(array(step.input_gates), array(step.state_gates), array(step.previous));
  array(memory) = cell.c;
  array(output) = cell.o * cell.tanh_c;
}

void ReferenceBackend::lstm_backward(const CellStep& step, const View& output_gradient, const View& memory_gradient,
                                     const CellStep& gradients) {
  const int width = output_gradient.cols;
  const auto [i, f, g, o, c, tanh_c] =
      LstmValues(array(step.input_gates), array(step.state_gates), array(step.previous));
  const ArrayMap d_output = array(output_gradient);
  const FloatArray d_c = array(memory_gradient) + d_output * o * (1 - tanh_c.square());
  const ArrayMap d_input = array(gradients.input_gates);
  gate(d_input, 0, width) = d_c * g * i * (1 - i);
  gate(d_input, 1, width) = d_c * array(step.previous) * f * (1 - f);
  gate(d_input, 2, width) = d_c * i * (1 - g.square());
  gate(d_input, 3, width) = d_output * tanh_c * o * (1 - o);
  array(gradients.state_gates) = d_input;
  array(gradients.previous) = d_c * f;
}

}  // namespace heed
