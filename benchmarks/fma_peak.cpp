// Prints the GFLOP/s that THREADS threads reach in a bare loop of multiply-adds: the limit for any float32 training.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <string>

#include "base/thread_pool.hpp"

namespace {

constexpr int chains = 12;
constexpr int rounds = 10'000'000;

using Vector128 [[gnu::vector_size(16)]] = float;
using Vector256 [[gnu::vector_size(32)]] = float;
using Vector512 [[gnu::vector_size(64)]] = float;

template <typename Vector>
[[gnu::always_inline]] inline double spin() {
  constexpr int lanes = sizeof(Vector) / sizeof(float);
  volatile float unknown = 0.5F;
  const Vector factor = Vector{} + unknown;
  Vector sums[chains];
#pragma GCC unroll 16
  for (Vector& sum : sums) sum = Vector{} + unknown;
  for (int round = 0; round < rounds; ++round) {
#pragma GCC unroll 16
    for (Vector& sum : sums) sum = sum * factor + factor;
  }
#pragma GCC unroll 16
  for (const Vector& sum : sums) {
    for (int lane = 0; lane < lanes; ++lane) unknown = sum[lane];
  }
  return 2.0 * rounds * chains * lanes;
}

#ifdef __x86_64__
[[gnu::target("avx512f")]] double spin_avx512() { return spin<Vector512>(); }
[[gnu::target("avx2,fma")]] double spin_avx2() { return spin<Vector256>(); }
#endif

/// Returns the operations done.
double spin_widest() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) return spin_avx512();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return spin_avx2();
#endif
  return spin<Vector128>();
}

}  // namespace

int main(int argc, char** argv) {
  heed::ThreadPool thread_pool(argc > 1 ? std::max(1, std::stoi(argv[1])) : heed::available_cores());
  double best = 0;
  for (int trial = 0; trial < 20; ++trial) {
    double operations = 0;
    const auto start = std::chrono::steady_clock::now();
    thread_pool.run([&](int member) {
      const double done = spin_widest();
      if (member == 0) operations = done * thread_pool.size();
    });
    best = std::max(best, operations / std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  std::printf("%.1f\n", best / 1e9);
}
