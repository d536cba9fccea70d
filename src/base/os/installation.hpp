#pragma once

#include <optional>

#include "base/os/files.hpp"

namespace heed {

/// Finds a file that ships with the running program: PREFIX/`folder`/heed/`name` once installed, or `name` beside the
/// program in a build folder.
std::optional<Path> installed_file(const Path& folder, const Path& name);

/// Loads a shared library for the rest of the process's life, and returns the address of `symbol` in it. The library's
/// symbols become global, because MPI's own modules look them up. Throws std::runtime_error on failure.
void* load_symbol(const Path& library, const char* symbol);

}  // namespace heed
