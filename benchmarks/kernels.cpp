// The kernels alone, on one thread. HEED_ISA picks the instruction set.
#include "kernel_bench.hpp"

namespace heed {
namespace {

void gemm(benchmark::State& state) {
  KernelBench bench;
  const ProductCase p(bench, state);
  measure(state, p.flops(), [&] { bench.backend().gemm({p.a, p.a_transposed}, {p.b, p.b_transposed}, {p.c}, {}); });
}
BENCHMARK(gemm)->Apply(training_shapes);

template <Precision precision>
void gemm_packed(benchmark::State& state) {
  KernelBench bench;
  const ProductCase p(bench, state);
  const Tensor memory = bench.scratch(bench.backend().packed_size(p.k, p.n, precision));
  const Packed packed{memory, p.k, p.n, precision};
  bench.backend().pack({p.b, p.b_transposed}, packed, 0);
  measure(state, p.flops(), [&] { bench.backend().gemm_packed(p.a, packed, {p.c}, {}); });
}
BENCHMARK_TEMPLATE(gemm_packed, Precision::float32)->Apply(thin_shapes);
BENCHMARK_TEMPLATE(gemm_packed, Precision::int8)->Apply(thin_shapes);

constexpr int tokens = 512;
constexpr int words = 8000;

void output_loss(benchmark::State& state) {
  KernelBench bench;
  const int dim = static_cast<int>(state.range(0));
  const Tensor hidden = bench.random(tokens, dim);
  const Tensor weights = bench.random(words, dim);
  const Tensor bias = bench.random(2, words);
  const Tensor d_hidden = bench.tensor_like(hidden);
  const Tensor d_weights = bench.filled(words, dim, 0);
  const Indices targets = bench.counting(tokens, 7);
  const OutputLoss loss{hidden, weights, bias.row_range(0, 1), targets, 0.1F};
  const OutputLossGradients gradients{d_hidden, d_weights, bias.row_range(1, 1)};
  const Tensor scratch = bench.scratch(bench.backend().output_loss_scratch_size(loss));
  const DeviceBuffer total(bench.backend(), 1, ElementType::float64);
  measure(state, 6.0 * tokens * words * dim,
          [&] { bench.backend().output_loss(loss, &gradients, scratch, total.view(0, 1, 1)); });
}
BENCHMARK(output_loss)->ArgName("dim")->Arg(128)->Arg(256);

template <Precision precision>
void top_k(benchmark::State& state) {
  KernelBench bench;
  constexpr int rows = 256;
  constexpr int dim = 128;
  constexpr int count = 7;
  const Tensor hidden = bench.random(rows, dim);
  const Tensor bias = bench.random(1, words);
  const Tensor memory = bench.scratch(bench.backend().packed_size(dim, words, precision));
  const Packed packed{memory, dim, words, precision};
  bench.backend().pack(transposed(bench.random(words, dim)), packed, 0);
  const Tensor best = bench.tensor(rows, count, ElementType::int32);
  const Tensor log_probabilities = bench.tensor(rows, count);
  measure(state, 2.0 * rows * words * dim, [&] {
    bench.backend().top_k(hidden, packed, bias, {best, log_probabilities});
  });
}
BENCHMARK_TEMPLATE(top_k, Precision::float32);
BENCHMARK_TEMPLATE(top_k, Precision::int8);

void attention_both_ways(benchmark::State& state) {
  KernelBench bench;
  const int length = static_cast<int>(state.range(0));
  constexpr int dim = 128;
  constexpr int heads = 4;
  const Indices offsets = bench.counting(tokens / length + 1, length);
  const SequenceOffsets sequences{offsets, offsets};
  const Tensor qkv = bench.random(tokens, 3 * dim);
  const Tensor d_qkv = bench.filled(tokens, 3 * dim, 0);
  const Tensor out = bench.random(tokens, dim);
  const Tensor saved = bench.scratch(bench.backend().attention_saved_size(sequences, heads));
  const DotAttention attention{qkv.col_range(0, dim), qkv.col_range(dim, dim), qkv.col_range(2 * dim, dim), heads,
                               0.2F};
  const DotAttentionGradients gradients{out, d_qkv.col_range(0, dim), d_qkv.col_range(dim, dim),
                                        d_qkv.col_range(2 * dim, dim)};
  measure(state, 12.0 * offsets.back() * length * dim, [&] {
    bench.backend().attention(attention, sequences, out, saved);
    bench.backend().attention_backward(attention, sequences, saved, gradients);
  });
}
BENCHMARK(attention_both_ways)->ArgName("length")->Arg(14)->Arg(64);

void residual_norm_both_ways(benchmark::State& state) {
  KernelBench bench;
  constexpr int dim = 128;
  const Tensor x = bench.random(tokens, dim);
  const Tensor normed = bench.tensor_like(x);
  const Tensor sum = bench.tensor_like(x);
  const Tensor d_sum = bench.tensor_like(x);
  const Tensor moments = bench.tensor(tokens, 2);
  const Tensor vectors = bench.random(4, dim);
  const Indices keys = bench.counting(tokens);
  const ResidualNorm norm{{0.1F, 1, keys}, vectors.row_range(0, 1), vectors.row_range(1, 1), 1e-5F, sum, moments};
  measure(state, 0, [&] {
    bench.backend().residual_norm(x, x, norm, normed);
    bench.backend().residual_norm_backward(norm,
                                           {normed, {d_sum}, normed, vectors.row_range(2, 1), vectors.row_range(3, 1)});
  });
}
BENCHMARK(residual_norm_both_ways);

}  // namespace
}  // namespace heed
