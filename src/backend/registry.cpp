#include "backend/registry.hpp"

#include <cstdlib>

#include "backend/cpu/device.hpp"
#include "backend/reference/device.hpp"
#include "base/error.hpp"
#include "base/log.hpp"

namespace heed {
namespace {

Devices find_devices() {
  Devices devices;
#ifdef HEED_HAS_CPU
  add_cpu_devices(devices);
#endif
  add_reference_device(devices);
  return devices;
}

const char* name_of_rounding(Precision precision) {
  if (precision == Precision::int8) return "int8";
  return precision == Precision::tf32 ? "TF32" : "bfloat16";
}

Precision float32_instead(const Device& device, std::string_view work, Precision wanted) {
  log::warn("{} cannot {} in {}, so float32 is used", device.is_card() ? device.name() : "this CPU", work,
            name_of_rounding(wanted));
  return Precision::float32;
}

}  // namespace

const Devices& available_devices() {
  static const Devices devices = find_devices();
  return devices;
}

std::string device_names() {
  std::string names;
  for (const auto& device : available_devices()) names += (names.empty() ? "" : ", ") + device->name();
  return names;
}

const Device& choose_device(const Device* given) {
  if (given != nullptr) return *given;
  const char* wanted = std::getenv("HEED_ISA");
  if (wanted == nullptr || *wanted == '\0') return *available_devices().front();
  for (const auto& device : available_devices()) {
    if (device->name() == wanted) return *device;
  }
  refuse("HEED_ISA is '{}', which this CPU cannot run: unset it, or choose from {}", wanted, device_names());
}

Precision training_precision(const Device& device, Precision wanted) {
  if (!device.trains_in(wanted)) return float32_instead(device, "train", wanted);
  if (wanted != Precision::float32)
    log::info("precision: products round their factors to {}", name_of_rounding(wanted));
  return wanted;
}

Precision translating_precision(const Device& device, Precision wanted) {
  return device.translates_in(wanted) ? wanted : float32_instead(device, "translate", wanted);
}

}  // namespace heed
