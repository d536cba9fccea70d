#pragma once

#include "nn/config.hpp"

namespace heed {

/// Refuses settings that make no sense together. Each must lie in its own key's range. A key that nothing uses is left
/// alone, so that one --set can change the architecture.
void check_model(const ModelConfig& model);

}  // namespace heed
