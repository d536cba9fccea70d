#include "backend/cpu/backend.hpp"
#include "backend/registry.hpp"
namespace heed {
struct Cpu final : Device {
  std::string name() const override { return chosen_instruction_set(); }
  std::unique_ptr<Backend> make_backend(int threads) const override { return heed::make_backend(threads); }
  double nominal_flops() const override {
    if (name().starts_with("avx512")) return 1e11;
    return name().starts_with("avx2") ? 4e10 : 1.2e10;
  }
};
const Device& choose_device(const Device* given) {
  static const Cpu cpu;
  return given != nullptr ? *given : cpu;
}
}  // namespace heed
