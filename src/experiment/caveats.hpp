#pragma once

#include <span>
#include <string>
#include <vector>

#include "nn/config.hpp"

namespace heed {

/// Sentences on those of the compared attention scores that are less different, or more, than their names suggest.
std::vector<std::string> caveats_on_scores(std::span<const ModelConfig> models);

}  // namespace heed
