#pragma once

#include <benchmark/benchmark.h>

#include <vector>

#include "backend/registry.hpp"
#include "base/random.hpp"
#include "tensor/workspace.hpp"

namespace heed {

/// One thread's workspace, with random matrices.
class KernelBench : public Workspace {
 public:
  KernelBench() : Workspace(choose_device().make_backend(1)) {}

  Tensor random(int rows, int cols) {
    std::vector<float> values(static_cast<size_t>(rows) * cols);
    for (float& value : values) value = static_cast<float>(random_.uniform() - 0.5);
    return upload(values, cols);
  }

 private:
  Random random_{1};
};

template <typename Kernel>
void measure(benchmark::State& state, double flops, const Kernel& kernel) {
  while (state.KeepRunning()) kernel();
  if (flops > 0) state.counters["FLOP"] = benchmark::Counter(flops, benchmark::Counter::kIsIterationInvariantRate);
}

/// c[m, n] = a b, with either factor stored transposed.
struct ProductCase {
  ProductCase(KernelBench& bench, const benchmark::State& state)
      : m(static_cast<int>(state.range(0))),
        n(static_cast<int>(state.range(1))),
        k(static_cast<int>(state.range(2))),
        a_transposed(state.range(3) != 0),
        b_transposed(state.range(4) != 0),
        a(a_transposed ? bench.random(k, m) : bench.random(m, k)),
        b(b_transposed ? bench.random(n, k) : bench.random(k, n)),
        c(bench.tensor(m, n)) {}

  double flops() const { return 2.0 * m * n * k; }

  int m;
  int n;
  int k;
  bool a_transposed;
  bool b_transposed;
  Tensor a;
  Tensor b;
  Tensor c;
};

/// Forward, input-gradient and weight-gradient products of the benchmark shapes.
inline void training_shapes(benchmark::internal::Benchmark* cases) {
  cases->ArgNames({"m", "n", "k", "ta", "tb"});
  cases->Args({512, 384, 128, 0, 1})->Args({512, 1024, 256, 0, 1})->Args({512, 256, 1024, 0, 1});
  cases->Args({512, 128, 384, 0, 0})->Args({512, 256, 1024, 0, 0});
  cases->Args({128, 128, 512, 1, 0})->Args({1024, 256, 512, 1, 0})->Args({256, 1024, 512, 1, 0});
}

/// An RNN step, a batch of beams and one sentence's beam.
inline void thin_shapes(benchmark::internal::Benchmark* cases) {
  cases->ArgNames({"m", "n", "k", "ta", "tb"});
  cases->Args({64, 768, 256, 0, 1})->Args({256, 2048, 512, 0, 1})->Args({5, 512, 512, 0, 1});
}

}  // namespace heed
