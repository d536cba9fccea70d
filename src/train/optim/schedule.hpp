#pragma once

#include <cstdint>
#include <string>

#include "config/config.hpp"

namespace heed {

/// Says what a run may spend. It ends with whichever runs out first, and 0 is no limit.
struct Budget {
  int64_t steps = 0;
  /// This is the time that was left when the first step began.
  double seconds = 0;

  /// Returns a share from 0 to 1.
  double share_used(int64_t steps_done, double seconds_used) const;
  std::string describe() const;
};

/// Sets the learning rate: a linear warm-up, and then the chosen decay, both fitted to the budget.
class Schedule {
 public:
  Schedule(const TrainingConfig& config, const Budget& budget);

  /// Returns the share of the peak rate for `step`, which counts from 1 and begins `seconds_used` into the budget.
  double rate_factor(int64_t step, double seconds_used) const;
  std::string describe() const;

 private:
  double warm_up(int64_t step, double seconds_used) const;
  double decay(int64_t step, double share_used) const;

  ScheduleType type_;
  int64_t warmup_steps_;
  double decay_share_;
  Budget budget_;
};

}  // namespace heed
