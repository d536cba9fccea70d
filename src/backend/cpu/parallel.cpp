#include "backend/cpu/parallel.hpp"

#include "base/float_mode.hpp"

namespace heed {

void run_parts(int parts, const void* job, void (*call)(const void*, int)) {
#pragma omp parallel for num_threads(parts) schedule(static, 1)
  for (int part = 0; part < parts; ++part) {
    const FlushSubnormals flush;
    call(job, part);
  }
}

}  // namespace heed
