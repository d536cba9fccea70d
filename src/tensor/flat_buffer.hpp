#pragma once

#include <span>

#include "tensor/backend.hpp"

namespace heed {

/// Floats in a back end's memory, zero at first, that live as long as a model does. The back end must outlive them.
class FlatBuffer {
 public:
  FlatBuffer(Backend& backend, size_t size)
      : backend_(&backend), values_(static_cast<float*>(backend.allocate(size * sizeof(float))), size) {}
  ~FlatBuffer() { backend_->release(values_.data(), values_.size_bytes()); }
  FlatBuffer(const FlatBuffer&) = delete;
  FlatBuffer& operator=(const FlatBuffer&) = delete;

  float* data() const { return values_.data(); }
  std::span<float> values() const { return values_; }
  /// The values are no longer needed, so they need take no memory until they are next written.
  void discard() const { backend_->discard(values_.data(), values_.size_bytes()); }

 private:
  Backend* backend_;
  std::span<float> values_;
};

}  // namespace heed
