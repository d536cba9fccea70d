#pragma once

namespace heed::gpu {
#include "backend/gpu/kernels/sizes.cl"
}
