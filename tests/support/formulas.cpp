#include "support/formulas.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace heed::testing::plain {

Matrix activation(Activation function, const Matrix& x) {
  return x.map([function](double value) {
    switch (function) {
      case Activation::relu:
        return std::max(0.0, value);
      case Activation::gelu:
        return value * (1 + std::erf(value / std::numbers::sqrt2)) / 2;
      case Activation::swish:
        return value / (1 + std::exp(-value));
      case Activation::tanh:
        return std::tanh(value);
      case Activation::sigmoid:
        return 1 / (1 + std::exp(-value));
      case Activation::exp:
        return std::exp(value);
      case Activation::gelu_tanh:
        return value * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (value + 0.044715 * std::pow(value, 3)))) / 2;
      case Activation::log:
        return std::log(value);
      case Activation::sqrt:
        return std::sqrt(value);
      case Activation::abs:
        return std::abs(value);
      case Activation::reciprocal:
        return 1 / value;
      case Activation::elu_plus_one:
        return value > 0 ? value + 1 : std::exp(value);
      default:
        return value;
    }
  });
}

Matrix log_softmax(const Matrix& x) {
  const Matrix shifted = x - Matrix(x.rows, 1, [&](int i, int /*col*/) { return std::ranges::max(x.row(i).values); });
  return shifted - exp(shifted).row_sums().map([](double sum) { return std::log(sum); });
}

Matrix entmax(const Matrix& scores, int power) {
  const auto weights = [&](double t) {
    return scores.map([&](double e) { return std::pow(std::max(0.0, e / power - t), power); });
  };
  double high = std::ranges::max(scores.values) / power;
  double low = high - 1;
  for (int halving = 0; halving < 55; ++halving) (weights((low + high) / 2).sum() > 1 ? low : high) = (low + high) / 2;
  return weights(low);
}

double cross_entropy(const Matrix& logits, std::span<const int> targets, double smoothing) {
  const Matrix wanted(logits.rows, logits.cols, [&](int i, int word) {
    return smoothing / logits.cols + (word == targets[i] ? 1 - smoothing : 0);
  });
  return -(wanted * log_softmax(logits)).sum();
}

Matrix layer_norm(const Matrix& x, const Matrix& gain, const Matrix& bias, double epsilon) {
  const Matrix centred = x - x.row_sums() / x.cols;
  const Matrix variance = (centred * centred).row_sums() / x.cols;
  return centred / variance.map([&](double value) { return std::sqrt(value + epsilon); }) * gain + bias;
}

Matrix gru(const Matrix& input_gates, const Matrix& state_gates, const Matrix& previous) {
  const auto gate = [&](const Matrix& gates, int k) { return gates.col_range(k * previous.cols, previous.cols); };
  const Matrix r = sigmoid(gate(input_gates, 0) + gate(state_gates, 0));
  const Matrix z = sigmoid(gate(input_gates, 1) + gate(state_gates, 1));
  const Matrix n = tanh(gate(input_gates, 2) + r * gate(state_gates, 2));
  return (1 - z) * n + z * previous;
}

State lstm(const Matrix& input_gates, const Matrix& state_gates, const Matrix& previous_memory) {
  const Matrix gates = input_gates + state_gates;
  const auto gate = [&](int k) { return gates.col_range(k * previous_memory.cols, previous_memory.cols); };
  const Matrix memory = sigmoid(gate(1)) * previous_memory + sigmoid(gate(0)) * tanh(gate(2));
  return {sigmoid(gate(3)) * tanh(memory), memory};
}

}  // namespace heed::testing::plain
