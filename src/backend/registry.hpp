#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tensor/device.hpp"

// This is the only header of backend/ that the layers after it may include.
namespace heed {

/// Returns the CPU's devices that this build has and this machine can run, fastest first.
const Devices& available_devices();
/// Returns their names, with commas between them.
std::string device_names();

/// Returns `given` if it is not null. Otherwise it returns the device that the environment variable HEED_ISA names, or
/// else the fastest.
const Device& choose_device(const Device* given = nullptr);

// A name is as --device takes it: "cpu", "cuda" or "opencl", or one card such as "cuda:1". A bad name, or a missing
// driver or card, throws InputError.

int count_devices(std::string_view name);
/// Returns a device that lasts as long as the process. Where the name leaves the card open, each `turn` gets the next
/// one. The first time that a card meets a driver, its kernels are checked, and it is refused if they are wrong.
const Device& named_device(std::string_view name, int turn = 0);
const Device& unchecked_device(std::string_view name, int turn = 0);
/// A program may call this as the last thing that it does.
void close_cards();

/// These two return `wanted` if the device has it. Otherwise they warn, and return float32.
Precision training_precision(const Device& device, Precision wanted);
Precision translating_precision(const Device& device, Precision wanted);

struct KernelCheck {
  std::string name;
  /// This is the largest difference from the reference, as a share of the largest value.
  double error;
  double limit;

  bool passed() const { return error <= limit; }
};

enum class CheckDepth { short_form, full };

/// Runs every kernel on the device and on the reference, with the same numbers.
std::vector<KernelCheck> check_kernels(const Device& device, CheckDepth depth);
/// Does the same, and keeps the verdict on a card for named_device().
std::vector<KernelCheck> check_device(const Device& device, CheckDepth depth);

}  // namespace heed
