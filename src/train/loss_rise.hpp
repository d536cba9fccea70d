#pragma once

#include <string>

#include "checkpoint/metrics_log.hpp"

namespace heed {

/// Returns a warning if a run's loss ended above its start, which is the mark of too high a learning rate, or else the
/// empty string. The noise between batches is no such rise, and neither is overfitting. `first_loss` is that of the
/// first batch, or 0 if it is unknown.
std::string loss_rise_warning(double first_loss, const LearningCurves& curves, float learning_rate);

}  // namespace heed
