#pragma once

#include <span>

#include "support/matrix.hpp"
#include "tensor/kinds.hpp"

// The textbook definitions, with a row for each token.
namespace heed::testing::plain {

Matrix activation(Activation function, const Matrix& x);
inline Matrix tanh(const Matrix& x) { return activation(Activation::tanh, x); }
inline Matrix sigmoid(const Matrix& x) { return activation(Activation::sigmoid, x); }
inline Matrix exp(const Matrix& x) { return activation(Activation::exp, x); }
inline Matrix sqrt(const Matrix& x) { return activation(Activation::sqrt, x); }

Matrix log_softmax(const Matrix& x);
inline Matrix softmax(const Matrix& x) { return exp(log_softmax(x)); }
/// Takes one row. A power of 1 gives sparsemax, and 2 gives entmax15.
Matrix entmax(const Matrix& scores, int power);
/// Summed over rows.
double cross_entropy(const Matrix& logits, std::span<const int> targets, double smoothing);
Matrix layer_norm(const Matrix& x, const Matrix& gain, const Matrix& bias, double epsilon);

struct State {
  Matrix output;
  Matrix memory;
};
Matrix gru(const Matrix& input_gates, const Matrix& state_gates, const Matrix& previous);
State lstm(const Matrix& input_gates, const Matrix& state_gates, const Matrix& previous_memory);

}  // namespace heed::testing::plain
