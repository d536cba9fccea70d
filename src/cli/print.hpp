#pragma once

#include <unistd.h>

#include <string_view>

#include "base/os/files.hpp"

namespace heed::cli {

/// Writes a result to stdout. Unlike the standard streams, it reports a failed write.
inline void print(std::string_view text) { write_all(STDOUT_FILENO, text, "standard output"); }

}  // namespace heed::cli
