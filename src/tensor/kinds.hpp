#pragma once

namespace heed {

/// How the weights of matrix products are held for inference.
enum class Precision { float32, int8 };

/// The functions that can be applied to each element of a matrix.
enum class Activation { identity, relu, gelu, swish, tanh, sigmoid, exp };

/// Tells whether f'(x) needs x. The slopes of the other functions follow from f(x).
constexpr bool slope_needs_input(Activation function) {
  return function == Activation::gelu || function == Activation::swish;
}

}  // namespace heed
