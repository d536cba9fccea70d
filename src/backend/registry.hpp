#pragma once

#include <memory>
#include <vector>

#include "tensor/device.hpp"

// This is the only header of backend/ that the layers after it may include.
namespace heed {

/// Returns the devices that this build has and this machine can run, fastest first.
const std::vector<std::unique_ptr<Device>>& available_devices();

/// Returns `given` if it is not null. Otherwise it returns the device that the environment variable HEED_ISA names, or
/// else the fastest.
const Device& choose_device(const Device* given = nullptr);

}  // namespace heed
