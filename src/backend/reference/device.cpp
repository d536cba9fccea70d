#include "backend/reference/device.hpp"

#include "backend/reference/backend.hpp"

namespace heed {
namespace {

class ReferenceDevice final : public Device {
 public:
  std::string name() const override { return "portable"; }
  std::unique_ptr<Backend> make_backend(int /*threads*/) const override { return std::make_unique<ReferenceBackend>(); }
  double nominal_flops() const override { return 1.2e10; }
  bool trains_in(Precision precision) const override {
    return precision == Precision::float32 || precision == Precision::bfloat16;
  }
};

}  // namespace

void add_reference_device(Devices& devices) { devices.push_back(std::make_unique<ReferenceDevice>()); }

}  // namespace heed
