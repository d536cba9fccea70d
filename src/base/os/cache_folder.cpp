#include "base/os/cache_folder.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "base/hash.hpp"

namespace heed {

Path usual_cache_folder() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return Path(value == nullptr ? "" : value);
  };
  if (const Path base = variable("XDG_CACHE_HOME"); base.is_absolute()) return base / "heed";
  const Path home = variable("HOME");
  return home.empty() ? Path() : home / ".cache" / "heed";
}

namespace {

Path remembered_file(uint64_t key) {
  const Path folder = usual_cache_folder();
  return folder.empty() ? Path() : folder / "devices" / fmt::format("{:016x}", key);
}

// A file begins with the hash of the rest, so that a damaged one is made again.
std::string seal_of(std::string_view content) { return fmt::format("{:016x}", hash(content)); }

}  // namespace

std::string remembered(uint64_t key, const std::function<std::string()>& produce) {
  const Path path = remembered_file(key);
  if (std::error_code absent; std::filesystem::is_regular_file(path, absent)) {
    const std::string stored = read_file(path);
    if (stored.size() >= 16 && stored.starts_with(seal_of(stored.substr(16)))) return stored.substr(16);
  }
  std::string content = produce();
  remember(key, content);
  return content;
}

bool remember(uint64_t key, const std::string& content) {
  const Path path = remembered_file(key);
  if (path.empty()) return false;
  try {
    std::filesystem::create_directories(path.parent_path());
    write_file(path, seal_of(content) + content);
    return true;
  } catch (const std::runtime_error&) {
    // Without a cache, the next run only does the work again.
    return false;
  }
}

}  // namespace heed
