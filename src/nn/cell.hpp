#pragma once

#include "autodiff/ops/cells.hpp"
#include "nn/config.hpp"
#include "nn/linear.hpp"

namespace heed {

/// A cell is a GRU or an LSTM. The input's share of the gates is a call of its own, so that it can precede the time
/// loop. autodiff/ops/cells.hpp has the formulas.
class Cell {
 public:
  Cell(const ParameterScope& scope, CellType type, int in, int dim)
      : type_(type), dim_(dim), input_(scope / "input", in, gate_width()), state_(scope / "state", dim, gate_width()) {}

  int gate_width() const { return dim_ * (type_ == CellType::gru ? 3 : 4); }
  /// Returns W x + b, as [T, gate_width()], for the input [T, in].
  Var gates(Context& context, const Var& input) const { return input_(context, input); }

  /// Returns the state before the first step, [rows, dim]. Whatever is not given is zero.
  CellState initial(Context& context, int rows, const Var& output = {}) const {
    const auto zeros = [&] { return constant(context, rows, dim_, 0); };
    return {output ? output : zeros(), type_ == CellType::lstm ? zeros() : Var{}};
  }

  /// input_gates is [B, gate_width()], and both states are [B, dim].
  CellState step(Context& context, const Var& input_gates, const CellState& previous) const {
    return (type_ == CellType::gru ? gru : lstm)(context, input_gates, state_(context, previous.output), previous);
  }

 private:
  CellType type_;
  int dim_;
  Linear input_;
  Linear state_;
};

/// Returns the state with pick(part) in place of each part.
template <typename Pick>
CellState picked(const CellState& state, const Pick& pick) {
  return {pick(state.output), state.memory ? pick(state.memory) : Var{}};
}

}  // namespace heed
