#pragma once

#include <memory>
#include <string>

#include "backend/gpu/driver.hpp"
#include "tensor/device.hpp"

namespace heed::gpu {

/// `name` is such as "cuda:0".
std::unique_ptr<Device> make_device(std::string name, std::unique_ptr<Driver> driver);

}  // namespace heed::gpu
