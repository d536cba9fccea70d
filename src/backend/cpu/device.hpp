#pragma once

#include "tensor/device.hpp"

namespace heed {

/// Adds a device for each set of vectorised kernels that this CPU can run, fastest first. They are avx512-vnni, avx512,
/// avx2-vnni, avx2 and sse4, or on ARM, neon-dot and neon.
void add_cpu_devices(Devices& devices);

}  // namespace heed
