#pragma once

#include <cstdint>

#include "report/description.hpp"
#include "train/train.hpp"

namespace heed {

/// What a run would take, from its first step.
struct RunEstimate {
  /// Every default is fitted.
  Config config;
  int64_t steps = 0;
  int64_t steps_an_epoch = 0;
  double tokens_a_second = 0;
  /// This leaves out the validations.
  double seconds = 0;
  double bytes = 0;
  double bytes_at_hand = 0;

  Facts facts() const;
};

/// Prepares and checks all that train_model() would, and times a few steps. Leaves the output folder alone.
RunEstimate estimate_run(const Config& config, const TrainerOptions& options = {});

}  // namespace heed
