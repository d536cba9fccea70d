#pragma once

#include <functional>
#include <string_view>

namespace stand_in {

using Kernel = void (*)(void** parameters, int groups, const std::function<void(const void*)>& check_pointer);

/// Returns heed's kernel of this name, compiled for the host in its CUDA dialect, or null.
Kernel find_kernel(std::string_view name);

/// Ends the process, as no real library would, so that a misuse cannot go unseen.
void require(bool holds, const char* rule);

}  // namespace stand_in
