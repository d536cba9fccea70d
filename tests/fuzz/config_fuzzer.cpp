// Reads its input as a config, with one override after a zero byte. What is accepted must survive being written.
// configs/ makes a good seed corpus.

#include <optional>

#include "base/error.hpp"
#include "config/config_file.hpp"

namespace heed {
namespace {

std::optional<Config> accepted(std::string_view input) {
  const size_t cut = input.find('\0');
  Overrides overrides;
  if (cut != std::string_view::npos) overrides.emplace_back(input.substr(cut + 1));
  try {
    Config config = parse_config(input.substr(0, cut), "/config.json", overrides, /*quiet=*/true);
    check_config(config);
    return config;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace
}  // namespace heed

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {  // NOLINT(readability-identifier-naming)
  if (const auto config = heed::accepted({reinterpret_cast<const char*>(data), size})) {
    const std::string json = heed::config_to_json(*config);
    heed::expect(heed::config_to_json(heed::parse_config(json, "/config.json")) == json, "a config changed");
  }
  return 0;
}
