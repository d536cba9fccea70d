#pragma once

#include "autodiff/context.hpp"

// One step of a recurrent cell for B sentences. The formulas and the order of the gates are PyTorch's. Below, x_r is
// gate r's part of input_gates, which is W x + b, and h_r is its part of state_gates, which is U h + c.
namespace heed {

/// Both parts are [B, D]. Only an LSTM has a memory.
struct CellState {
  Var output;
  Var memory;
};

/// Takes a step of a gated recurrent unit, whose gates are [B, 3 D]:
///   r = sigmoid(x_r + h_r),  z = sigmoid(x_z + h_z),  n = tanh(x_n + r * h_n)
///   output = (1 - z) * n + z * previous.output
CellState gru(Context& context, const Var& input_gates, const Var& state_gates, const CellState& previous);

/// Takes a step of a long short-term memory, whose gates are [B, 4 D]:
///   i = sigmoid(x_i + h_i),  f = sigmoid(x_f + h_f),  g = tanh(x_g + h_g),  o = sigmoid(x_o + h_o)
///   memory = f * previous.memory + i * g,  output = o * tanh(memory)
CellState lstm(Context& context, const Var& input_gates, const Var& state_gates, const CellState& previous);

}  // namespace heed
