#include "base/os/shared_library.hpp"

#include <dlfcn.h>

#include "base/error.hpp"

namespace heed {

SharedLibrary::SharedLibrary(std::span<const std::string> names, std::string_view cure) {
  std::string reason;
  for (const std::string& name : names) {
    handle_ = dlopen(name.c_str(), RTLD_NOW);
    if (handle_ != nullptr) return;
    if (reason.empty()) reason = dlerror();
  }
  refuse("cannot load {}; {}", reason, cure);
}

void* SharedLibrary::symbol(const char* name) const {
  void* address = dlsym(handle_, name);
  if (address == nullptr) refuse("{}; that library is too old, so update it", dlerror());
  return address;
}

}  // namespace heed
