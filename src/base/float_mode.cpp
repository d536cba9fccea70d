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
#else
FlushSubnormals::FlushSubnormals() = default;
FlushSubnormals::~FlushSubnormals() = default;
#endif

}  // namespace heed
