#include "backend/host_backend.hpp"

#include <algorithm>

#include "base/os/pages.hpp"

namespace heed {

Buffer HostBackend::allocate(size_t bytes) { return static_cast<Buffer>(allocate_pages(bytes)); }

void HostBackend::release(Buffer buffer, size_t bytes) { release_pages(address(buffer), bytes); }

void HostBackend::discard(Buffer buffer, size_t bytes) { discard_pages(address(buffer), bytes); }

void HostBackend::upload(std::span<const std::byte> from, const View& to) {
  const size_t size = size_of(to.type);
  std::byte* first = first_byte(to);
  for (int i = 0; i < to.rows; ++i)
    std::copy_n(from.data() + size * i * to.cols, size * to.cols, first + size * i * to.stride);
}

void HostBackend::download(const View& from, std::span<std::byte> to) {
  const size_t size = size_of(from.type);
  const std::byte* first = first_byte(from);
  for (int i = 0; i < from.rows; ++i) {
    std::copy_n(first + size * i * from.stride, size * from.cols, to.data() + size * i * from.cols);
  }
}

}  // namespace heed
