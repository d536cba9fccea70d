#pragma once

#include "tensor/device.hpp"

namespace heed {

/// Adds the device "portable", which runs the reference back end on any processor.
void add_reference_device(Devices& devices);

}  // namespace heed
