#pragma once

#include <optional>

#include "base/os/files.hpp"

namespace heed {

/// A file that ships with the running program: PREFIX/`folder`/heed/`name` once installed, or `name` beside the program
/// in a build folder.
std::optional<Path> installed_file(const Path& folder, const Path& name);

}  // namespace heed
