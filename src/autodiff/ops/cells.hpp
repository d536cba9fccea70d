#pragma once

#include "autodiff/context.hpp"

// One step of a recurrent cell, from its gates' two linear parts. The formulas and gate order are PyTorch's.
namespace heed {

struct CellState {
  Var output;
  /// An LSTM's only.
  Var memory;
};

CellState gru(Context& context, const Var& input_gates, const Var& state_gates, const CellState& previous);
CellState lstm(Context& context, const Var& input_gates, const Var& state_gates, const CellState& previous);

}  // namespace heed
