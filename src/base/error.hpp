#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace heed {

/// A fault in what the user gave: usage, a config or a file. Its message names the cause and the cure.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <typename... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> message, Args&&... args) {
  throw InputError(fmt::format(message, std::forward<Args>(args)...));
}

/// Guards an invariant of the code itself, such as matching shapes. Stays on in release builds.
inline void expect(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

}  // namespace heed
