// Picks the kernels for the CPU that the program finds itself on.
#include "backend/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/device.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/kernels-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace heed::HWY_NAMESPACE {

std::unique_ptr<Backend> make_cpu_backend(int threads, DotInstructions dots) {
  return std::make_unique<CpuBackend>(threads, dots);
}

}  // namespace heed::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "backend/cpu/device.hpp"
#include "base/os/processor.hpp"

namespace heed {
namespace {

class CpuDevice final : public Device {
 public:
  using Maker = std::unique_ptr<Backend> (*)(int, DotInstructions);

  CpuDevice(std::string name, Maker make, double flops, DotInstructions dots)
      : name_(std::move(name)), make_(make), flops_(flops), dots_(dots) {}

  std::string name() const override { return name_; }
  std::unique_ptr<Backend> make_backend(int threads) const override { return make_(threads, dots_); }
  double nominal_flops() const override { return flops_; }
  bool trains_in(Precision precision) const override {
    return precision == Precision::float32 || (precision == Precision::bfloat16 && dots_.pairs);
  }

 private:
  std::string name_;
  Maker make_;
  double flops_;
  DotInstructions dots_;
};

}  // namespace

void add_cpu_devices(Devices& devices) {
  const auto add = [&](const std::string& name, CpuDevice::Maker make, double flops, DotInstructions dots) {
    const char* suffix = HWY_ARCH_ARM != 0 ? "-dot" : "-vnni";
    if (dots.bytes) devices.push_back(std::make_unique<CpuDevice>(name + suffix, make, flops, dots));
    devices.push_back(std::make_unique<CpuDevice>(name, make, flops, DotInstructions{.pairs = dots.pairs}));
  };
#if HWY_ARCH_ARM
  add("neon", HWY_NAMESPACE::make_cpu_backend, 2.5e10, {has_optional_byte_dots(), has_bfloat16_dots()});
#else
#if HWY_TARGETS & HWY_AVX3
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")) {
    add("avx512", N_AVX3::make_cpu_backend, 1e11, {__builtin_cpu_supports("avx512vnni") != 0, has_bfloat16_dots()});
  }
#endif
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2")) {
    add("avx2", N_AVX2::make_cpu_backend, 4e10, {has_optional_byte_dots()});
  }
  if (__builtin_cpu_supports("sse4.2")) add("sse4", N_SSE4::make_cpu_backend, 1.2e10, {});
#endif
}

}  // namespace heed
#endif
