#include "autodiff/ops/cells.hpp"

#include "base/error.hpp"

namespace heed {
namespace {

struct CellInputs {
  Var input_gates;
  Var state_gates;
  Var previous;

  CellStep values() const { return {input_gates.value, state_gates.value, previous.value}; }

  void check(int gates) const {
    for (const Var* part : {&input_gates, &state_gates}) {
      expect(part->rows() == previous.rows() && part->cols() == gates * previous.cols(), "cell: shapes");
    }
  }

  /// Has kernel(gradients) work out the three gradients, and passes them on.
  template <typename Kernel>
  void backward(Context& context, const Kernel& kernel) const {
    Tensor d_input = context.tensor_like(input_gates.value);
    Tensor d_state = context.tensor_like(state_gates.value);
    Tensor d_previous = context.tensor_like(previous.value);
    kernel(CellStep{d_input, d_state, d_previous});
    input_gates.gradient->absorb(context, std::move(d_input));
    state_gates.gradient->absorb(context, std::move(d_state));
    previous.gradient->absorb(context, std::move(d_previous));
  }
};

}  // namespace

CellState gru(Context& context, const Var& input_gates, const Var& state_gates, const CellState& previous) {
  const CellInputs in{input_gates, state_gates, previous.output};
  in.check(3);
  Tensor output = context.tensor_like(in.previous.value);
  context.run("cell")->gru(in.values(), output);
  return {context.result(std::move(output), [in](Context& c, const Tensor& d_output) {
    in.backward(c, [&](const CellStep& out) { c.run("cell, backward")->gru_backward(in.values(), d_output, out); });
  })};
}

CellState lstm(Context& context, const Var& input_gates, const Var& state_gates, const CellState& previous) {
  const CellInputs in{input_gates, state_gates, previous.memory};
  in.check(4);
  CellState next{context.variable(context.tensor_like(in.previous.value)),
                 context.variable(context.tensor_like(in.previous.value))};
  context.run("cell")->lstm(in.values(), next.output.value, next.memory.value);
  context.record([in, output = next.output.gradient, memory = next.memory.gradient](Context& c) {
    const View d_output = output->sum(c);
    const View d_memory = memory->sum(c);
    in.backward(
        c, [&](const CellStep& out) { c.run("cell, backward")->lstm_backward(in.values(), d_output, d_memory, out); });
  });
  return next;
}

}  // namespace heed
