#pragma once

#include <span>
#include <string>

#include "backend/registry.hpp"

namespace heed {

/// Gives what `heed info --check-device` prints.
std::string format_device_check(const Device& device, std::span<const KernelCheck> checks, bool as_json);

}  // namespace heed
