#pragma once

#include <map>
#include <mutex>
#include <span>

#include "autodiff/parameter.hpp"

namespace heed {

/// A place from which the host can read a model's weights, such as a file. Several threads may call it at once.
class WeightSource {
 public:
  virtual ~WeightSource() = default;
  /// Returns exactly parameter.size() floats, which are valid until done(parameter).
  virtual std::span<const float> read(const ParameterInfo& parameter) = 0;
  virtual void done(const ParameterInfo& /*parameter*/) {}
  /// Says that a part of what read() gave will not be read again.
  virtual void passed(std::span<const float> /*part*/) {}
};

/// The weights in a flat buffer on the host.
class FlatWeightSource final : public WeightSource {
 public:
  explicit FlatWeightSource(std::span<const float> flat) : flat_(flat) {}
  std::span<const float> read(const ParameterInfo& parameter) override { return parameter.within(flat_); }

 private:
  std::span<const float> flat_;
};

/// The weights in a flat buffer on a device. They come to the host one parameter at a time.
class DeviceWeightSource final : public WeightSource {
 public:
  explicit DeviceWeightSource(const DeviceBuffer& flat) : flat_(&flat) {}

  std::span<const float> read(const ParameterInfo& parameter) override {
    const std::scoped_lock lock(mutex_);
    return copies_.try_emplace(parameter.offset, flat_->backend(), parameter.within(*flat_)).first->second.values();
  }
  void done(const ParameterInfo& parameter) override {
    const std::scoped_lock lock(mutex_);
    copies_.erase(parameter.offset);
  }

 private:
  const DeviceBuffer* flat_;
  std::mutex mutex_;
  std::map<size_t, HostCopy> copies_;
};

/// Copies each parameter of `table` from `source` into a flat buffer on a device.
inline void upload_weights(const ParameterTable& table, WeightSource& source, const DeviceBuffer& flat) {
  for (const ParameterInfo& parameter : table.entries()) {
    flat.backend().upload(std::as_bytes(source.read(parameter)), parameter.within(flat));
    source.done(parameter);
  }
}

}  // namespace heed
