#pragma once

#include <string>

#include "train/preparation.hpp"

namespace heed {

/// Returns hex digits that change with all that decides a run's result, the data included, but for its seed and paths.
/// `config` is the prepared one, or the one that it was fitted from.
std::string identity_of(const Config& config, const Preparation& prepared);

/// Does the same without the architecture's keys, for which a probe speaks, and with the tokenizer in place of its
/// keys.
std::string recipe_of(const Config& config, const Preparation& prepared);

}  // namespace heed
