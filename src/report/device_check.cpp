#include "report/device_check.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "io/json.hpp"

namespace heed {

std::string format_device_check(const Device& device, std::span<const KernelCheck> checks, bool as_json) {
  OrderedJson all{{"device", device.name()},
                  {"description", device.description()},
                  {"passed", std::ranges::all_of(checks, &KernelCheck::passed)}};
  std::string text = fmt::format("{}: {}\n", device.name(), device.description());
  for (const KernelCheck& check : checks) {
    all["kernels"].push_back(
        {{"name", check.name}, {"error", check.error}, {"limit", check.limit}, {"passed", check.passed()}});
    text += fmt::format("{:<6} {:<36} differs by {:.1e}\n", check.passed() ? "ok" : "WRONG", check.name, check.error);
  }
  return as_json ? json_text(all) + '\n' : text;
}

}  // namespace heed
