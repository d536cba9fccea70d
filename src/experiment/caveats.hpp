#pragma once

#include <span>
#include <string>
#include <vector>

#include "nn/config.hpp"

namespace heed {

/// Returns a sentence on each compared attention score that differs less, or more, from the others than it seems to.
std::vector<std::string> caveats_on_scores(std::span<const ModelConfig> models);

}  // namespace heed
