#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "autodiff/packed_weights.hpp"
#include "autodiff/parameter.hpp"
#include "autodiff/variable.hpp"
#include "tensor/workspace.hpp"

namespace heed {

/// A parameter as one worker sees it.
struct Weight {
  /// This has no value if the weight is packed for inference.
  Var var;
  Packed packed;
  /// A frozen matrix has no gradient. A table's gradient leaves out its frozen rows, which come first.
  bool frozen = false;
  Adapter adapter;

  /// A time loop keeps these from step to step, until the backward pass ends.
  struct InLoop {
    /// These serve the product with the weight's transpose, and that with the weight itself.
    Tensor packed_forward;
    Tensor packed_backward;
    /// Each step leaves its output's gradient [rows, out] and its input [rows, in] here, to be multiplied in one go.
    std::vector<Tensor> output_gradients;
    std::vector<Tensor> inputs;
  } loop;
};

/// All that one worker needs to run a model: a workspace, the weights, and a tape of backward steps.
class Context : public Workspace {
 public:
  using Workspace::Workspace;

  /// The weights and the gradients are flat buffers that `table` describes. Without gradients, nothing is recorded.
  void bind(const ParameterTable& table, const DeviceBuffer& weights, const DeviceBuffer* gradients);
  void bind(const PackedWeights& weights);
  Weight& weight(Parameter parameter) { return weights_[parameter.index]; }
  /// Returns a vector or a position table. A matrix may be packed, so it goes through linear() or embed().
  const Var& operator[](Parameter parameter) { return weight(parameter).var; }

  bool recording() const { return recording_; }
  /// Brings a value from outside into the computation.
  Var variable(Tensor value);

  /// Records step(context), to run in the backward pass.
  template <typename Step>
  void record(Step step) {  // NOLINT(performance-unnecessary-value-param)
    if (!recording_) return;
    tape_.push_back(
        {share<Step>(std::move(step)), [](void* erased, Context& context) { (*static_cast<Step*>(erased))(context); }});
  }
  /// Makes an op's result. If a gradient reaches it, step(context, gradient) passes that on, and may overwrite it.
  template <typename Step>
  Var result(Tensor value, Step step) {
    Var out = variable(std::move(value));
    record([gradient = out.gradient, step = std::move(step)](Context& context) {
      if (gradient->reached()) step(context, gradient->take());
    });
    return out;
  }

  /// Runs the tape from its end, freeing as it goes. Parameters' gradients add up from one pass to the next.
  void backward();
  /// The next pass overwrites the parameters' gradients.
  void forget_gradients();
  /// Zeroes the gradients that no pass has reached since then.
  void finish_gradients();

  /// Dropout is on while there is a key.
  std::optional<uint64_t> dropout_key;
  /// This is set while the same weights meet a few rows many times over. See TimeLoop.
  bool in_time_loop = false;

 private:
  struct Entry {
    std::shared_ptr<void> step;
    void (*run)(void*, Context&);
  };

  bool recording_ = false;
  std::vector<Weight> weights_;
  std::vector<Entry> tape_;
};

/// Marks a recurrence. Within it a layer packs its weights once, and leaves their gradient to one product at the end.
class TimeLoop {
 public:
  explicit TimeLoop(Context& context) : context_(&context), outer_(std::exchange(context.in_time_loop, true)) {}
  ~TimeLoop() { context_->in_time_loop = outer_; }
  TimeLoop(const TimeLoop&) = delete;
  TimeLoop& operator=(const TimeLoop&) = delete;

 private:
  Context* context_;
  bool outer_;
};

}  // namespace heed
