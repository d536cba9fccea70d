#include "autodiff/context.hpp"

namespace heed {
namespace {

Tensor stack_and_clear(Workspace& workspace, std::vector<Tensor>& parts) {
  int rows = 0;
  for (const Tensor& part : parts) rows += part.rows;
  Tensor all = workspace.tensor(rows, parts[0].cols);
  rows = 0;
  for (const Tensor& part : parts) {
    workspace.run("copy and add")->axpby(1, part, 0, all.row_range(rows, part.rows));
    rows += part.rows;
  }
  parts.clear();
  return all;
}

void end_time_loop(Workspace& workspace, Weight& weight) {
  weight.loop.packed_forward = weight.loop.packed_backward = {};
  if (weight.loop.inputs.empty()) return;
  const Tensor d_out = stack_and_clear(workspace, weight.loop.output_gradients);
  const Tensor in = stack_and_clear(workspace, weight.loop.inputs);
  const Target d_weight = weight.var.gradient->target(workspace);
  workspace.run("linear, weight gradient")->gemm(transposed(d_out), {in}, d_weight, {});
}

}  // namespace

void Context::bind(const ParameterTable& table, const DeviceBuffer& weights, const DeviceBuffer* gradients) {
  forget_constants();
  recording_ = gradients != nullptr;
  weights_.clear();
  for (const ParameterInfo& info : table.entries()) {
    Var var{Tensor(info.within(weights))};
    const bool is_large = info.kind == ParameterKind::matrix || info.kind == ParameterKind::embedding;
    const int skipped = is_large ? info.frozen_rows : 0;
    if (recording_)
      var.gradient = std::make_shared<Gradient>(info.within(*gradients).row_range(skipped, info.rows - skipped));
    weights_.push_back({.var = std::move(var), .frozen = skipped == info.rows, .adapter = info.adapter});
  }
}

void Context::bind(const PackedWeights& weights) {
  forget_constants();
  recording_ = false;
  weights_.clear();
  for (const PackedWeights::Entry& entry : weights.entries()) weights_.push_back({{Tensor(entry.plain)}, entry.packed});
}

Var Context::variable(Tensor value) {
  auto gradient = recording_ ? share<Gradient>(value.rows, value.cols) : nullptr;
  return {std::move(value), std::move(gradient)};
}

void Context::backward() {
  for (; !tape_.empty(); tape_.pop_back()) tape_.back().run(tape_.back().step.get(), *this);
  for (Weight& each : weights_) end_time_loop(*this, each);
}

void Context::forget_gradients() {
  for (const Weight& each : weights_) each.var.gradient->forget();
}

void Context::finish_gradients() {
  for (const Weight& each : weights_) each.var.gradient->sum(*this);
}

}  // namespace heed
