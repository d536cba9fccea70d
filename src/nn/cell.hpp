#pragma once

#include "autodiff/ops/cells.hpp"
#include "nn/config.hpp"
#include "nn/linear.hpp"

namespace heed {

/// A GRU or an LSTM. Its input's share of the gates is a call of its own, so that it can precede the time loop.
class Cell {
 public:
  Cell(const ParameterScope& scope, CellType type, int in, int dim)
      : type_(type), dim_(dim), input_(scope / "input", in, gate_width()), state_(scope / "state", dim, gate_width()) {}

  int gate_width() const { return dim_ * (type_ == CellType::gru ? 3 : 4); }
  Var gates(Context& context, const Var& input) const { return input_(context, input); }

  /// With no output given, all zeros.
  CellState initial(Context& context, int rows, const Var& output = {}) const {
    const auto zeros = [&] { return context.variable(context.filled(rows, dim_, 0)); };
    return {output ? output : zeros(), type_ == CellType::lstm ? zeros() : Var{}};
  }

  CellState step(Context& context, const Var& input_gates, const CellState& previous) const {
    return (type_ == CellType::gru ? gru : lstm)(context, input_gates, state_(context, previous.output), previous);
  }

 private:
  CellType type_;
  int dim_;
  Linear input_;
  Linear state_;
};

/// The state with pick(part) in place of each part.
template <typename Pick>
CellState picked(const CellState& state, const Pick& pick) {
  return {pick(state.output), state.memory ? pick(state.memory) : Var{}};
}

}  // namespace heed
