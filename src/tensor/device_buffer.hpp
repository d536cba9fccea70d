#pragma once

#include <memory>
#include <optional>
#include <span>

#include "tensor/backend.hpp"

// Memory that outlasts a step, and the ways in which the host may reach it. Each way copies, unless the device shares
// the host's memory.
namespace heed {

/// An array in a device's memory, which is zero at first. The back end must outlive it.
class DeviceBuffer {
 public:
  DeviceBuffer(Backend& backend, size_t size, ElementType type = ElementType::float32);
  ~DeviceBuffer() { backend_->release(buffer_, bytes()); }
  DeviceBuffer(const DeviceBuffer&) = delete;
  DeviceBuffer& operator=(const DeviceBuffer&) = delete;

  Backend& backend() const { return *backend_; }
  /// Returns the contiguous [rows, cols] matrix that starts at element `offset`.
  View view(size_t offset, int rows, int cols) const {
    return {buffer_, static_cast<ptrdiff_t>(offset), rows, cols, cols, type_};
  }
  /// Returns all the elements, in rows of 16, because a dimension is an int. The last row is filled up with zeros.
  View all() const { return view(0, static_cast<int>(size_ / row_length), row_length); }
  /// Gives up the values, so that they need take no memory until they are next written.
  void discard() const { backend_->discard(buffer_, bytes()); }

 private:
  static constexpr size_t row_length = 16;
  size_t bytes() const { return size_ * size_of(type_); }

  Backend* backend_;
  size_t size_;
  ElementType type_;
  Buffer buffer_;
};

/// The host's floats as a read-only matrix of `cols` columns on a device. The floats must outlive it, unchanged.
class DeviceCopy {
 public:
  DeviceCopy(Backend& backend, std::span<const float> values, int cols);

  const View& view() const { return view_; }

 private:
  std::optional<DeviceBuffer> copy_;
  View view_;
};

/// The floats of a contiguous matrix, where the host can read and write them.
class HostCopy {
 public:
  HostCopy(Backend& backend, const View& view);

  std::span<float> values() const { return values_; }
  /// Makes sure that the device has what was written to values().
  void write_back() const;

 private:
  Backend* backend_;
  View view_;
  std::unique_ptr<float[]> copy_;
  std::span<float> values_;
};

}  // namespace heed
