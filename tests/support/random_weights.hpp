#pragma once

#include <algorithm>
#include <limits>

#include "autodiff/context.hpp"
#include "support/devices.hpp"
#include "support/plain_attention.hpp"

namespace heed::testing {

/// Weights for a table, with no bias at zero and no gain at one, and a context that is bound to them.
class RandomWeights {
 public:
  explicit RandomWeights(const ParameterTable& table, uint64_t seed = 1)
      : table_(&table),
        floats_(context.backend(), table.flat_size()),
        gradients_(context.backend(), table.flat_size()) {
    Random random(seed);
    for (const ParameterInfo& info : table.entries()) {
      const Matrix noise = random_matrix(random, info.rows, info.cols, std::max(info.initial.spread, 0.2F));
      named[info.name] = info.initial.mean + noise;
    }
    bind();
  }

  /// `named`, as the engine holds it.
  const DeviceBuffer& flat() {
    for (const ParameterInfo& info : table_->entries()) named.at(info.name).write_to(info.within(floats_));
    return floats_;
  }
  /// Also takes over any change to `named`.
  void bind() { context.bind(*table_, flat(), nullptr); }

  /// The gradients after forward() and a backward pass, `passes` times over.
  NamedWeights gradients(const std::function<void()>& forward, int passes = 1) {
    context.backend().fill(gradients_.all(), std::numeric_limits<float>::quiet_NaN());
    context.bind(*table_, flat(), &gradients_);
    context.forget_gradients();
    for (int pass = 0; pass < passes; ++pass) {
      forward();
      context.backward();
    }
    context.finish_gradients();
    bind();
    NamedWeights found;
    for (const ParameterInfo& info : table_->entries()) found[info.name] = info.within(gradients_);
    return found;
  }

  /// Within forward(): makes the loss sum(out * gradient).
  void pass_back(const Var& out, const Matrix& gradient) {
    const Tensor tensor = context.tensor_like(out.value);
    gradient.write_to(tensor);
    out.gradient->add(context, tensor);
  }

  /// Returns the loss that add_loss(total) adds.
  double total_of(const std::function<void(const View&)>& add_loss) {
    const DeviceBuffer total(context.backend(), 1, ElementType::float64);
    add_loss(total.view(0, 1, 1));
    return context.download<double>("test", total.view(0, 1, 1))[0];
  }

  /// loss() reads `named`.
  void expect_gradients(const NamedWeights& found, const std::function<double()>& loss,
                        Differencing differencing = in_double) {
    for (auto& [name, value] : named) EXPECT_TRUE(is_gradient(found.at(name), value, loss, differencing)) << name;
  }

  Context context{make_backend()};
  NamedWeights named;

 private:
  const ParameterTable* table_;
  DeviceBuffer floats_;
  DeviceBuffer gradients_;
};

}  // namespace heed::testing
