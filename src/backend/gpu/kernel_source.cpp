#include "backend/gpu/driver.hpp"

namespace heed::gpu {

const std::string& kernel_source() {
  static const std::string source =
#include "embedded/attention.cl.inc"
#include "embedded/dialect.cl.inc"
#include "embedded/general.cl.inc"
#include "embedded/layers.cl.inc"
#include "embedded/output.cl.inc"
#include "embedded/pairs.cl.inc"
#include "embedded/sizes.cl.inc"
#include "embedded/sums.cl.inc"
      ;
  return source;
}

}  // namespace heed::gpu
