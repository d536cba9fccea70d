#pragma once

namespace heed {

/// How the weights of matrix products are held for inference.
enum class Precision { float32, int8 };

/// Element-wise functions.
enum class Activation { identity, relu, gelu, swish, tanh, sigmoid, exp };

/// The other functions' slopes follow from their outputs.
constexpr bool slope_needs_input(Activation function) {
  return function == Activation::gelu || function == Activation::swish;
}

}  // namespace heed
