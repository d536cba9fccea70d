#pragma once

#include <algorithm>

namespace heed {

void run_parts(int parts, const void* job, void (*call)(const void*, int));

/// Returns into how many parts to split `items` that take `flops` in all. Starting threads costs a few microseconds.
inline int part_count(int threads, int items, double flops) {
  constexpr double least_flops = 1e5;
  return std::max(1, static_cast<int>(std::min<double>(std::min(threads, items), flops / least_flops)));
}

/// Calls job(part, begin, end) on `parts` even ranges of [0, items), on OpenMP threads. `job` must not throw.
template <typename Job>
void in_parts(int parts, int items, const Job& job) {
  const auto one = [&](int part) { job(part, items * part / parts, items * (part + 1) / parts); };
  if (parts == 1) return one(0);
  run_parts(parts, &one, [](const void* erased, int part) { (*static_cast<decltype(&one)>(erased))(part); });
}

}  // namespace heed
