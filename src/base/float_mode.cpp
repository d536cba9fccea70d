#include "base/float_mode.hpp"

#ifdef __SSE__
#include <xmmintrin.h>
#endif

namespace heed {

#ifdef __SSE__
FlushSubnormals::FlushSubnormals() : saved_(_mm_getcsr()) {
  constexpr unsigned flush_results_and_inputs = 0x8040;
  _mm_setcsr(saved_ | flush_results_and_inputs);
}
FlushSubnormals::~FlushSubnormals() { _mm_setcsr(saved_); }
#elif defined(__aarch64__)
namespace {
void set_fpcr(unsigned long value) { asm volatile("msr fpcr, %0" : : "r"(value)); }
}  // namespace

FlushSubnormals::FlushSubnormals() {
  constexpr unsigned flush_to_zero = 1U << 24U;
  asm volatile("mrs %x0, fpcr" : "=r"(saved_));
  set_fpcr(saved_ | flush_to_zero);
}
FlushSubnormals::~FlushSubnormals() { set_fpcr(saved_); }
#else
FlushSubnormals::FlushSubnormals() = default;
FlushSubnormals::~FlushSubnormals() = default;
#endif

}  // namespace heed
