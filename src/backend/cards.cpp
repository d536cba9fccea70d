#include <algorithm>
#include <charconv>
#include <map>
#include <mutex>
#include <set>

#include "backend/gpu/device.hpp"
#include "backend/registry.hpp"
#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/log.hpp"
#include "base/os/cache_folder.hpp"

namespace heed {
namespace {

struct CardName {
  bool is_cuda;
  /// This is -1 if the name picks none.
  int number = -1;

  int count() const { return is_cuda ? gpu::count_cuda_cards() : gpu::count_opencl_cards(); }
};

std::mutex cards_mutex;

/// This is never destroyed, because a driver may be gone by the time that static objects are.
std::map<std::string, std::unique_ptr<Device>>& open_cards() {
  static auto& cards = *new std::map<std::string, std::unique_ptr<Device>>;
  return cards;
}

CardName parse_card_name(std::string_view name) {
  const std::string_view kind = name.substr(0, name.find(':'));
  CardName card{kind == "cuda"};
  const char* end = name.data() + name.size();
  const bool is_numbered =
      kind != name && std::from_chars(name.data() + kind.size() + 1, end, card.number).ptr == end && card.number >= 0;
  if ((kind != "cuda" && kind != "opencl") || (kind != name && !is_numbered))
    refuse("there is no device \"{}\"; name cpu, cuda or opencl, or one card, such as cuda:1", name);
  return card;
}

uint64_t verdict_key(const Device& card) {
  return hash(card.description(), hash(gpu::kernel_source(), hash("wrong kernel, by " HEED_VERSION)));
}

/// Returns nothing if all passed.
std::string wrong_kernel(const std::vector<KernelCheck>& checks) {
  const auto wrong = std::ranges::find(checks, false, &KernelCheck::passed);
  return wrong == checks.end() ? "" : wrong->name;
}

void check_first_use(const Device& card) {
  const std::string wrong = remembered(verdict_key(card), [&] {
    log::info("checking the kernels on this card and driver, which is needed only once");
    return wrong_kernel(check_kernels(card, CheckDepth::short_form));
  });
  if (wrong.empty()) return;
  throw std::runtime_error(
      fmt::format("{} computes wrong numbers ({}), so heed will not use it. Update its driver, or use --device cpu; "
                  "`heed info --check-device {}` checks it again",
                  card.description(), wrong, card.name()));
}

}  // namespace

int count_devices(std::string_view name) {
  if (name == "cpu") return 1;
  const CardName card = parse_card_name(name);
  return card.number >= 0 ? 1 : card.count();
}

const Device& unchecked_device(std::string_view name, int turn) {
  if (name == "cpu") return choose_device();
  const CardName card = parse_card_name(name);
  const int count = card.count();
  const char* kind = card.is_cuda ? "cuda" : "opencl";
  if (card.number >= count) refuse("there is no card {}; the last is {}:{}", name, kind, count - 1);
  const int number = card.number >= 0 ? card.number : turn % count;
  const std::scoped_lock lock(cards_mutex);
  const std::string own_name = fmt::format("{}:{}", kind, number);
  std::unique_ptr<Device>& device = open_cards()[own_name];
  if (!device) device = gpu::make_device(own_name, card.is_cuda ? gpu::open_cuda(number) : gpu::open_opencl(number));
  return *device;
}

const Device& named_device(std::string_view name, int turn) {
  const Device& device = unchecked_device(name, turn);
  if (!device.is_card()) return device;
  static std::mutex mutex;
  static std::set<const Device*> checked;
  const std::scoped_lock lock(mutex);
  if (!checked.contains(&device)) {
    log::info("using {}, {}", device.name(), device.description());
    check_first_use(device);
    checked.insert(&device);
  }
  return device;
}

std::vector<KernelCheck> check_device(const Device& device, CheckDepth depth) {
  std::vector<KernelCheck> checks = check_kernels(device, depth);
  // The short form cannot clear what the full one has found.
  const std::string wrong = wrong_kernel(checks);
  if (device.is_card() && (depth == CheckDepth::full || !wrong.empty())) remember(verdict_key(device), wrong);
  return checks;
}

void close_cards() {
  const std::scoped_lock lock(cards_mutex);
  open_cards().clear();
}

}  // namespace heed
