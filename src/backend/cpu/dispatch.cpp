// Picks the kernels for the CPU that the program finds itself on.
#include "backend/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/dispatch.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/kernels-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace heed::HWY_NAMESPACE {

std::unique_ptr<Backend> make_cpu_backend(int threads, bool has_vnni) {
  return std::make_unique<CpuBackend>(threads, has_vnni);
}

}  // namespace heed::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdlib>

#include "backend/cpu/backend.hpp"
#include "base/error.hpp"

#if HWY_ARCH_X86
#include <cpuid.h>
#endif

namespace heed {
namespace {

struct KernelPath {
  std::string_view name;
  std::unique_ptr<Backend> (*make)(int, bool);
  bool has_vnni;
};

#if HWY_TARGETS & HWY_AVX2
bool has_avx_vnni() {
  unsigned eax = 0;
  unsigned unused = 0;
  return __get_cpuid_count(7, 1, &eax, &unused, &unused, &unused) != 0 && (eax & (1U << 4U)) != 0;
}
#endif

std::vector<KernelPath> find_paths() {
  std::vector<KernelPath> paths;
#if HWY_TARGETS & HWY_AVX3
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")) {
    if (__builtin_cpu_supports("avx512vnni")) paths.push_back({"avx512-vnni", N_AVX3::make_cpu_backend, true});
    paths.push_back({"avx512", N_AVX3::make_cpu_backend, false});
  }
#endif
#if HWY_TARGETS & HWY_AVX2
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2")) {
    if (has_avx_vnni()) paths.push_back({"avx2-vnni", N_AVX2::make_cpu_backend, true});
    paths.push_back({"avx2", N_AVX2::make_cpu_backend, false});
  }
#endif
#if HWY_TARGETS & HWY_SSE4
  if (__builtin_cpu_supports("sse4.2")) paths.push_back({"sse4", N_SSE4::make_cpu_backend, false});
#endif
#if HEED_PORTABLE
  paths.push_back({"portable", HWY_NAMESPACE::make_cpu_backend, false});
#endif
  return paths;
}

const std::vector<KernelPath>& paths() {
  static const std::vector<KernelPath> found = find_paths();
  return found;
}

const KernelPath& path_named(std::string_view name) {
  for (const KernelPath& path : paths()) {
    if (path.name == name) return path;
  }
  refuse("HEED_ISA is '{}', which this CPU cannot run: unset it, or choose from {}", name,
         fmt::join(instruction_sets(), ", "));
}

}  // namespace

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names;
  for (const KernelPath& path : paths()) names.emplace_back(path.name);
  return names;
}

std::string chosen_instruction_set() {
  const char* wanted = std::getenv("HEED_ISA");
  return std::string(wanted == nullptr || *wanted == '\0' ? paths().front().name : path_named(wanted).name);
}

std::unique_ptr<Backend> make_backend(int threads, std::string_view instruction_set) {
  const KernelPath& path = path_named(instruction_set);
  return path.make(threads, path.has_vnni);
}

}  // namespace heed
#endif
