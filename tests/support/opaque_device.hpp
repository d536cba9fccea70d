#pragma once

#include <atomic>
#include <cstdint>

#include "backend/reference/backend.hpp"
#include "tensor/device.hpp"

namespace heed::testing {

/// The reference back end, behind memory that the host cannot address, as a GPU's is. A buffer is the real address with
/// its bits flipped, so any code that uses one as a pointer crashes. It counts what crosses the seam.
class OpaqueDevice final : public Device {
 public:
  struct Traffic {
    std::atomic<int64_t> uploads = 0;
    std::atomic<int64_t> downloads = 0;
  };

  std::string name() const override { return "opaque"; }
  std::unique_ptr<Backend> make_backend(int /*threads*/) const override { return std::make_unique<Opaque>(traffic); }
  double nominal_flops() const override { return 1.2e10; }

  mutable Traffic traffic;

 private:
  class Opaque final : public ReferenceBackend {
   public:
    explicit Opaque(Traffic& traffic) : traffic_(&traffic) {}

    bool shares_host_memory() const override { return false; }
    Buffer allocate(size_t bytes) override { return flipped(ReferenceBackend::allocate(bytes)); }
    void upload(std::span<const std::byte> from, const View& to) override {
      ++traffic_->uploads;
      ReferenceBackend::upload(from, to);
    }
    void download(const View& from, std::span<std::byte> to) override {
      ++traffic_->downloads;
      ReferenceBackend::download(from, to);
    }

   private:
    static Buffer flipped(Buffer buffer) {
      return reinterpret_cast<Buffer>(~reinterpret_cast<uintptr_t>(buffer) ^ 63U);  // NOLINT(performance-no-int-to-ptr)
    }
    std::byte* address(Buffer buffer) const override { return reinterpret_cast<std::byte*>(flipped(buffer)); }

    Traffic* traffic_;
  };
};

}  // namespace heed::testing
