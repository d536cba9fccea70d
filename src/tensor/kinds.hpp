#pragma once

namespace heed {

/// How the weights of matrix products are held for inference.
enum class Precision { float32, int8 };

/// Element-wise functions.
enum class Function { identity, relu, gelu, swish, tanh, sigmoid, exp };

}  // namespace heed
