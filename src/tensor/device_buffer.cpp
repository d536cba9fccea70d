#include "tensor/device_buffer.hpp"

#include "base/error.hpp"
#include "tensor/host_view.hpp"

namespace heed {

DeviceBuffer::DeviceBuffer(Backend& backend, size_t size, ElementType type)
    : backend_(&backend), size_(round_up(size, row_length)), type_(type), buffer_(backend.allocate(bytes())) {}

DeviceCopy::DeviceCopy(Backend& backend, std::span<const float> values, int cols) {
  const auto rows = static_cast<int>(values.size() / cols);
  if (backend.shares_host_memory()) {
    view_ = host_view(values.data(), rows, cols);
  } else {
    view_ = copy_.emplace(backend, values.size()).view(0, rows, cols);
    backend.upload(std::as_bytes(values), view_);
  }
}

HostCopy::HostCopy(Backend& backend, const View& view) : backend_(&backend), view_(view) {
  expect(view.contiguous() && view.type == ElementType::float32, "a host copy is of contiguous floats");
  if (backend.shares_host_memory()) {
    values_ = {data_of(view), view.size()};
  } else {
    copy_ = std::make_unique<float[]>(view.size());
    values_ = {copy_.get(), view.size()};
    backend.download(view, std::as_writable_bytes(values_));
  }
}

void HostCopy::write_back() const {
  if (copy_) backend_->upload(std::as_bytes(values_), view_);
}

}  // namespace heed
