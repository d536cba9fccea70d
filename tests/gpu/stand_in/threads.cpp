// Runs CUDA kernels on the host. Each thread of a group has a stack of its own, and gives way at a barrier or a
// shuffle.
#include "threads.hpp"

#include <ucontext.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <tuple>
#include <utility>
#include <vector>

namespace stand_in {
namespace {

constexpr int threads = 256;
enum class Wait { nothing, barrier, shuffle, end };

struct Thread {
  std::vector<char> stack = std::vector<char>(size_t{1} << 15U);
  ucontext_t start{};
  std::jmp_buf place{};
  bool has_started = false;
  Wait wait = Wait::nothing;
  std::array<float, 2> offered{};
  int shuffles = 0;
};

std::array<Thread, threads> all_threads;
std::jmp_buf scheduler;
std::function<void()> body;

struct Index {
  unsigned x;
};
// NOLINTBEGIN(readability-identifier-naming)
Index threadIdx;
Index blockIdx;
Index gridDim;

void give_way(Wait wait) {
  Thread& own = all_threads[threadIdx.x];
  own.wait = wait;
  if (_setjmp(own.place) == 0) _longjmp(scheduler, 1);
}

void __syncthreads() { give_way(Wait::barrier); }

float __shfl_xor_sync(unsigned mask, float value, int step) {
  require(mask == 0xffffffffU && step < 32, "a shuffle stays within a whole warp");
  // A lane may reach its next shuffle before its partner has read this one, so there are two places.
  const int turn = all_threads[threadIdx.x].shuffles++ % 2;
  all_threads[threadIdx.x].offered[turn] = value;
  give_way(Wait::shuffle);
  return all_threads[threadIdx.x ^ step].offered[turn];
}

float __fmul_rn(float a, float b) { return a * b; }
unsigned __float_as_uint(float value) { return std::bit_cast<unsigned>(value); }
float __uint_as_float(unsigned bits) { return std::bit_cast<float>(bits); }
// NOLINTEND(readability-identifier-naming)

void serve() {
  while (true) {
    body();
    give_way(Wait::end);
  }
}

[[gnu::noinline]] void resume(Thread& thread) {
  if (_setjmp(scheduler) != 0) return;
  if (std::exchange(thread.has_started, true)) _longjmp(thread.place, 1);
  getcontext(&thread.start);
  thread.start.uc_stack = {.ss_sp = thread.stack.data(), .ss_size = thread.stack.size()};
  makecontext(&thread.start, serve, 0);
  setcontext(&thread.start);
}

void run_group() {
  for (Thread& thread : all_threads) thread.shuffles = 0;
  do {
    // The highest thread goes first, which is the other order than PoCL's.
    for (int thread = threads; thread-- > 0;) {
      threadIdx.x = thread;
      resume(all_threads[thread]);
    }
    require(std::ranges::count(all_threads, all_threads[0].wait, &Thread::wait) == threads,
            "all threads of a group reach each barrier");
  } while (all_threads[0].wait != Wait::end);
}

template <typename... Arguments>
void run(void (*kernel)(Arguments...), void** parameters, int groups,
         const std::function<void(const void*)>& check_pointer) {
  std::tuple<Arguments...> arguments;
  const auto take = [&]<typename Argument>(Argument& argument) {
    std::memcpy(&argument, *parameters++, sizeof(Argument));  // NOLINT(bugprone-sizeof-expression)
    if constexpr (std::is_pointer_v<Argument>) check_pointer(argument);
  };
  std::apply([&](auto&... each) { (take(each), ...); }, arguments);
  body = [&] { std::apply(kernel, arguments); };
  gridDim.x = groups;
  for (blockIdx.x = 0; blockIdx.x < gridDim.x; ++blockIdx.x) run_group();
}

}  // namespace

namespace kernels {

using std::erfc, std::exp, std::fabs, std::fmax, std::log, std::max, std::min, std::pow, std::sqrt, std::tanh;

// NOLINTBEGIN
#define __global__ __attribute__((visibility("hidden")))
#define __device__
#define __forceinline__ inline
#define __launch_bounds__(threads)
#define __shared__ static
// NOLINTEND

// clang-format off
#include "backend/gpu/kernels/sizes.cl"
#include "backend/gpu/kernels/dialect.cl"
#include "backend/gpu/kernels/general.cl"
#include "backend/gpu/kernels/sums.cl"
#include "backend/gpu/kernels/layers.cl"
#include "backend/gpu/kernels/attention.cl"
#include "backend/gpu/kernels/pairs.cl"
#include "backend/gpu/kernels/output.cl"
// clang-format on

}  // namespace kernels

Kernel find_kernel(std::string_view name) {
#define ENTRY(kernel)                                                                                                \
  {                                                                                                                  \
#kernel, [](void** parameters, int groups,                                                                       \
                const std::function <void(const void*)>& check) { run(kernels::kernel, parameters, groups, check); } \
  }
  static const std::map<std::string_view, Kernel> all{
#include "kernel_names.inc"
  };
  return all.contains(name) ? all.at(name) : nullptr;
}

void require(bool holds, const char* rule) {
  if (holds) return;
  std::fprintf(stderr, "the CUDA stand-in was misused: %s\n", rule);
  std::abort();
}

}  // namespace stand_in
