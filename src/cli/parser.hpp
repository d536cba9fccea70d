#pragma once

#include <span>

#include "cli/command.hpp"

namespace heed::cli {

/// Returns the chosen command with its options filled in, or null once help or the version has been printed.
/// Throws InputError for bad usage.
Command* parse_arguments(std::span<const NamedCommand> commands, int count, const char* const* arguments);

}  // namespace heed::cli
