#pragma once

#include <string>
#include <vector>

namespace heed {

/// The kernel paths that this build has and this CPU can run, fastest first, of:
/// avx512-vnni, avx512, avx2-vnni, avx2, sse4, portable.
std::vector<std::string> instruction_sets();

/// The fastest of them, or the one that the environment variable HEED_ISA names.
std::string chosen_instruction_set();

}  // namespace heed
