#include "backend/gpu/driver.hpp"

namespace heed::gpu {

const std::string& kernel_source() {
  static const std::string source =
// Each file uses those before it.
// clang-format off
#include "embedded/sizes.cl.inc"
#include "embedded/dialect.cl.inc"
#include "embedded/general.cl.inc"
#include "embedded/sums.cl.inc"
#include "embedded/layers.cl.inc"
#include "embedded/attention.cl.inc"
#include "embedded/pairs.cl.inc"
#include "embedded/output.cl.inc"
      // clang-format on
      ;
  return source;
}

}  // namespace heed::gpu
