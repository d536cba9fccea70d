#include "backend/gpu/device.hpp"

#include <fmt/format.h>

#include "backend/gpu/backend.hpp"

namespace heed::gpu {
namespace {

class GpuDevice final : public Device {
 public:
  GpuDevice(std::string name, std::unique_ptr<Driver> driver) : name_(std::move(name)), queue_(std::move(driver)) {}

  std::string name() const override { return name_; }
  std::string description() const override {
    return fmt::format("{} ({})", queue_.facts().name, queue_.facts().software);
  }
  std::unique_ptr<Backend> make_backend(int /*threads*/) const override { return std::make_unique<GpuBackend>(queue_); }
  // Models of heed's usual sizes reach a small share of a card's peak.
  double nominal_flops() const override { return queue_.facts().is_processor ? 2e9 : 2e12; }
  bool is_card() const override { return true; }
  double card_bytes() const override { return queue_.facts().bytes; }
  bool translates_in(Precision precision) const override { return trains_in(precision); }
  bool trains_in(Precision precision) const override {
    return precision == Precision::float32 || (precision != Precision::int8 && queue_.facts().has_tensor_cores);
  }

 private:
  std::string name_;
  mutable Queue queue_;
};

}  // namespace

std::unique_ptr<Device> make_device(std::string name, std::unique_ptr<Driver> driver) {
  return std::make_unique<GpuDevice>(std::move(name), std::move(driver));
}

}  // namespace heed::gpu
