#pragma once

#include "config/config.hpp"

namespace heed {

/// Writes a new model folder whose weights are the mean of those in the `last` checkpoints of config.output, or in all
/// for 0.
void average_checkpoints(Config config, int last, const Path& out, bool overwrite);

}  // namespace heed
