#include "base/os/installation.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <stdexcept>

namespace heed {

std::optional<Path> installed_file(const Path& folder, const Path& name) {
  std::error_code failure;
  const Path programs = std::filesystem::read_symlink("/proc/self/exe", failure).parent_path();
  if (failure) return {};
  for (const Path& candidate : {programs.parent_path() / folder / "heed" / name, programs / name}) {
    if (Path found = std::filesystem::canonical(candidate, failure); !failure) return found;
  }
  return {};
}

void* load_symbol(const Path& library, const char* symbol) {
  void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* address = handle != nullptr ? dlsym(handle, symbol) : nullptr;
  if (address == nullptr) throw std::runtime_error(fmt::format("cannot load {}: {}", library.string(), dlerror()));
  return address;
}

}  // namespace heed
