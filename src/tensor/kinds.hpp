#pragma once

namespace heed {

/// How exact matrix products are. With int8 the weights are held so. With the last two all stays in float32, and a
/// product may round its factors as it reads them.
enum class Precision { float32, int8, tf32, bfloat16 };

/// The functions that can be applied to each element of a matrix. elu_plus_one is x + 1 above 0, and exp(x) below.
/// gelu_tanh is x (1 + tanh(sqrt(2 / pi) (x + 0.044715 x^3))) / 2, which is close to gelu.
/// The slopes of abs and sqrt at 0 count as 0.
enum class Activation {
  identity,
  relu,
  gelu,
  swish,
  tanh,
  sigmoid,
  exp,
  log,
  sqrt,
  abs,
  reciprocal,
  elu_plus_one,
  gelu_tanh
};

/// Tells whether f'(x) needs x. The slopes of the other functions follow from f(x).
constexpr bool slope_needs_input(Activation function) {
  using enum Activation;
  return function == gelu || function == gelu_tanh || function == swish || function == log || function == abs;
}

/// The functions f(a, b) of two matrices, element by element. Where a and b are equal, `a` counts as the minimum or
/// the maximum. Where `a` is 0, a power's slopes count as 0, unless b is 1. So does its slope in b where `a` is below
/// 0.
enum class Combination { power, minimum, maximum };

/// The sparse relatives of the softmax. The threshold t makes the weights sum to 1:
///   sparsemax: max(0, e - t)          (Martins and Astudillo 2016)
///   entmax15:  max(0, e / 2 - t)^2    (Peters et al. 2019)
enum class Entmax { sparsemax, entmax15 };

}  // namespace heed
