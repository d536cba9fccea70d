#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

#include "heed/error.hpp"

namespace heed {

template <typename... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> message, Args&&... args) {
  throw InputError(fmt::format(message, std::forward<Args>(args)...));
}

/// Guards an invariant of the code itself, such as matching shapes. Stays on in release builds.
inline void expect(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

}  // namespace heed
