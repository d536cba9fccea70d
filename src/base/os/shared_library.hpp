#pragma once

#include <span>
#include <string>
#include <string_view>

namespace heed {

/// A library that only some machines have. It stays loaded for the rest of the process's life.
class SharedLibrary {
 public:
  /// Loads the first of `names` that the system finds. Otherwise it throws InputError, which ends with the `cure`.
  SharedLibrary(std::span<const std::string> names, std::string_view cure);
  SharedLibrary(const std::string& name, std::string_view cure) : SharedLibrary(std::span(&name, 1), cure) {}

  /// Throws InputError if the library lacks it.
  template <typename Pointer>
  Pointer function(const char* name) const {
    return reinterpret_cast<Pointer>(symbol(name));
  }

 private:
  void* symbol(const char* name) const;

  void* handle_ = nullptr;
};

}  // namespace heed
