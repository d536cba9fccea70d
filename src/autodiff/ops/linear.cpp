#include "autodiff/ops/layers.hpp"
#include "base/error.hpp"

namespace heed {
namespace {

/// With more rows than this, a step's own weight gradient is efficient enough.
constexpr int most_deferred_rows = 256;

/// Computes out [T, N] = x [T, K] w [K, N], and packs `w` into `cache` on its first use.
void multiply_cached(Context& context, std::string_view name, const View& x, const Operand& w, Tensor& cache,
                     const Target& out, const Epilogue& epilogue) {
  const bool is_new = !cache;
  if (is_new) cache = context.scratch(context.backend().packed_size(w.rows(), w.cols(), Precision::float32));
  const Packed packed{cache, w.rows(), w.cols()};
  if (is_new) context.run("pack weights")->pack(w, packed, 0);
  context.run(name)->gemm_packed(x, packed, out, epilogue);
}

/// The matrix holds W + B A already, so the adapter has work only here: dB = dy' (x A') and dA = (dy B)' x.
void adapter_backward(Context& context, const View& x, const Adapter& adapter, const View& dy) {
  constexpr std::string_view name = "adapter gradient";
  const Var& a = context[adapter.a];
  const Var& b = context[adapter.b];
  const Tensor thin = context.tensor(x.rows, a.rows());
  const Target d_a = a.gradient->target(context);
  const Target d_b = b.gradient->target(context);
  context.run(name)->gemm({x}, transposed(a.value), {thin}, {});
  context.run(name)->gemm(transposed(dy), {thin}, d_b, {});
  context.run(name)->gemm({dy}, {b.value}, {thin}, {});
  context.run(name)->gemm(transposed(thin), {x}, d_a, {});
}

/// With y = x w' and its gradient dy [T, out], this computes dx = dy w and dw = dy' x.
void linear_backward(Context& context, const Var& x, Weight& weight, bool in_loop, Tensor dy) {
  const Target dx = x.gradient->target(context);
  if (in_loop) {
    multiply_cached(context, "linear in a loop, input gradient", dy, {weight.var.value}, weight.loop.packed_backward,
                    dx, {});
  } else {
    context.run("linear, input gradient")->gemm({dy}, {weight.var.value}, dx, {.soon = x.value});
  }

  if (weight.adapter.a) adapter_backward(context, x.value, weight.adapter, dy);
  if (weight.frozen) return;
  if (in_loop && dy.rows <= most_deferred_rows) {
    weight.loop.output_gradients.push_back(std::move(dy));
    weight.loop.inputs.push_back(x.value);
  } else {
    const Target d_weight = weight.var.gradient->target(context);
    context.run("linear, weight gradient")->gemm(transposed(dy), {x.value}, d_weight, {});
  }
}

}  // namespace

Var linear(Context& context, const Var& x, Parameter weight, Parameter bias, Activation activation) {
  Weight& w = context.weight(weight);
  const bool packed = static_cast<bool>(w.packed);
  const bool in_loop = context.in_time_loop && context.recording();
  expect(x.cols() == (packed ? w.packed.depth : w.var.cols()), "linear: shapes");

  Tensor y = context.tensor(x.rows(), packed ? w.packed.cols : w.var.rows());
  const Epilogue epilogue{bias ? View(context[bias].value) : View{}, activation == Activation::relu};
  if (packed) {
    context.run("linear")->gemm_packed(x.value, w.packed, {y}, epilogue);
  } else if (in_loop) {
    multiply_cached(context, "linear in a loop", x.value, transposed(w.var.value), w.loop.packed_forward, {y},
                    epilogue);
  } else {
    context.run("linear")->gemm({x.value}, transposed(w.var.value), {y}, epilogue);
  }

  const Tensor saved = activation == Activation::identity ? Tensor() : y;
  if (activation != Activation::identity && !epilogue.relu) {
    if (context.recording() && slope_needs_input(activation)) y = context.tensor_like(saved);
    context.run("activation")->apply(activation, saved, y);
  }

  return context.result(std::move(y), [x, weight, bias, activation, saved, in_loop](Context& c, Tensor dy) {
    if (saved) c.run("activation, backward")->apply_backward(activation, saved, dy);
    if (bias) c.run("linear, bias gradient")->sum_rows(dy, c[bias].gradient->target(c));
    linear_backward(c, x, c.weight(weight), in_loop, std::move(dy));
  });
}

}  // namespace heed
