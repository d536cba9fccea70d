// The same products on oneDNN, as a peer. Run with OMP_NUM_THREADS=1.
#include <oneapi/dnnl/dnnl.h>

#include "kernel_bench.hpp"
#include "tensor/host_view.hpp"

namespace heed {
namespace {

void onednn_gemm(benchmark::State& state) {
  KernelBench bench;
  const ProductCase p(bench, state);
  measure(state, p.flops(), [&] {
    dnnl_sgemm(p.a_transposed ? 'T' : 'N', p.b_transposed ? 'T' : 'N', p.m, p.n, p.k, 1, data_of(p.a), p.a.stride,
               data_of(p.b), p.b.stride, 0, data_of(p.c), p.c.stride);
  });
}
BENCHMARK(onednn_gemm)->Apply(training_shapes)->Apply(thin_shapes);

}  // namespace
}  // namespace heed
