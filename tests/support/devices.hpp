#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "backend/registry.hpp"
#include "support/matrix.hpp"
#include "tensor/device_buffer.hpp"

namespace heed::testing {

inline std::unique_ptr<Backend> make_backend() { return choose_device().make_backend(1); }

/// The reference back end is the last resort, and so the last device.
inline const Device& reference_device() { return *available_devices().back(); }

inline std::vector<const Device*> all_devices() {
  std::vector<const Device*> devices;
  for (const auto& device : available_devices()) devices.push_back(device.get());
  return devices;
}

/// Returns a name that GoogleTest accepts.
inline std::string test_name(const Device& device, int threads) {
  std::string name = device.name() + "_x" + std::to_string(threads);
  std::ranges::replace(name, '-', '_');
  return name;
}

inline std::vector<float> floats_of(const DeviceBuffer& buffer) {
  const HostCopy copy(buffer.backend(), buffer.all());
  return {copy.values().begin(), copy.values().end()};
}

}  // namespace heed::testing
