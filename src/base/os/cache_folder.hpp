#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "base/os/files.hpp"

namespace heed {

/// Returns $XDG_CACHE_HOME/heed, or ~/.cache/heed, or an empty path if there is no home.
Path usual_cache_folder();

/// Returns what `produce` gave for this key in an earlier run, or else calls it now, and keeps that if it can. This is
/// for what depends on the machine, such as a card's compiled kernels.
std::string remembered(uint64_t key, const std::function<std::string()>& produce);
/// Replaces what is kept for a key, and tells whether it could.
bool remember(uint64_t key, const std::string& content);

}  // namespace heed
