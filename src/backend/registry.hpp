#pragma once

#include <string>

#include "tensor/device.hpp"

// This is the only header of backend/ that the layers after it may include.
namespace heed {

/// Returns the devices that this build has and this machine can run, fastest first.
const Devices& available_devices();
/// Returns their names, with commas between them.
std::string device_names();

/// Returns `given` if it is not null. Otherwise it returns the device that the environment variable HEED_ISA names, or
/// else the fastest.
const Device& choose_device(const Device* given = nullptr);

}  // namespace heed
