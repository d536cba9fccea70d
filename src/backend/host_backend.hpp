#pragma once

#include "tensor/backend.hpp"

namespace heed {

/// The memory of a back end that computes on the host.
class HostBackend : public Backend {
 public:
  bool shares_host_memory() const override { return true; }
  Buffer allocate(size_t bytes) override;
  void release(Buffer buffer, size_t bytes) override;
  void discard(Buffer buffer, size_t bytes) override;
  void upload(std::span<const std::byte> from, const View& to) override;
  void download(const View& from, std::span<std::byte> to) override;

 protected:
  /// Returns where a buffer's memory lies. The tests override this, to hide the memory from all but the back end.
  virtual std::byte* address(Buffer buffer) const { return reinterpret_cast<std::byte*>(buffer); }
  std::byte* first_byte(const View& view) const { return address(view.buffer) + view.offset * size_of(view.type); }
};

}  // namespace heed
