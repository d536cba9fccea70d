#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tensor/backend.hpp"

namespace heed {

/// A place where models run. It is chosen once for a command, and passed down to all that needs a back end.
class Device {
 public:
  virtual ~Device() = default;

  /// The name that `heed info` shows, such as "avx2".
  virtual std::string name() const = 0;
  /// Makes the back end of one worker, whose larger kernels may use `threads` threads. The back ends of one device
  /// share its memory.
  virtual std::unique_ptr<Backend> make_backend(int threads) const = 0;
  /// A round figure for the floating-point operations that one thread trains with in a second. It is not measured,
  /// because the same config would then get another recipe on a busy day.
  virtual double nominal_flops() const = 0;

  virtual std::string description() const { return name(); }
  /// Tells whether weights may be packed in that precision.
  virtual bool translates_in(Precision precision) const {
    return precision == Precision::float32 || precision == Precision::int8;
  }
  /// Tells whether a back end may be set to that precision.
  virtual bool trains_in(Precision precision) const { return precision == Precision::float32; }
  /// A card shares out each kernel by itself, so it wants one worker, and few and large calls.
  virtual bool is_card() const { return false; }
  /// Returns the size of a card's own memory.
  virtual double card_bytes() const { return 0; }
  /// Returns how many of a command's threads give this device work to train with.
  int training_threads(int threads) const { return is_card() ? 1 : threads; }
};

using Devices = std::vector<std::unique_ptr<Device>>;

}  // namespace heed
