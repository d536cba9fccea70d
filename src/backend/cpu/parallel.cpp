#include "backend/cpu/parallel.hpp"

#include "backend/cpu/backend.hpp"

#ifdef __SSE__
#include <xmmintrin.h>
#endif

namespace heed {

void run_parts(int parts, const void* job, void (*call)(const void*, int)) {
#pragma omp parallel for num_threads(parts) schedule(static, 1)
  for (int part = 0; part < parts; ++part) {
    const FlushSubnormals flush;
    call(job, part);
  }
}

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
