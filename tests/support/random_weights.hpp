#pragma once

#include <algorithm>
#include <limits>

#include "autodiff/context.hpp"
#include "backend/cpu/backend.hpp"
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
  std::span<float> flat() {
    for (const ParameterInfo& info : table_->entries()) named.at(info.name).write_to(view(floats_, info));
    return floats_.values();
  }
  /// Also takes over any change to `named`.
  void bind() { context.bind(*table_, flat().data(), nullptr); }

  /// The gradients after forward() and a backward pass, `passes` times over.
  NamedWeights gradients(const std::function<void()>& forward, int passes = 1) {
    std::ranges::fill(gradients_.values(), std::numeric_limits<float>::quiet_NaN());
    context.bind(*table_, flat().data(), gradients_.data());
    context.forget_gradients();
    for (int pass = 0; pass < passes; ++pass) {
      forward();
      context.backward();
    }
    context.finish_gradients();
    bind();
    NamedWeights found;
    for (const ParameterInfo& info : table_->entries()) found[info.name] = view(gradients_, info);
    return found;
  }

  /// Within forward(): makes the loss sum(out * gradient).
  void pass_back(const Var& out, const Matrix& gradient) {
    const Tensor tensor = context.tensor_like(out.value);
    gradient.write_to(tensor);
    out.gradient->add(context, tensor);
  }

  /// loss() reads `named`.
  void expect_gradients(const NamedWeights& found, const std::function<double()>& loss,
                        Differencing differencing = in_double) {
    for (auto& [name, value] : named) EXPECT_TRUE(is_gradient(found.at(name), value, loss, differencing)) << name;
  }

  Context context{make_backend()};
  NamedWeights named;

 private:
  static View view(const FlatBuffer& buffer, const ParameterInfo& info) {
    return dense(buffer.data() + info.offset, info.rows, info.cols);
  }

  const ParameterTable* table_;
  FlatBuffer floats_;
  FlatBuffer gradients_;
};

}  // namespace heed::testing
