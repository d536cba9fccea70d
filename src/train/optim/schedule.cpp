#include "train/optim/schedule.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/progress_bar.hpp"

namespace heed {
namespace {

/// The warm-up never takes more than one part in this many of the budget.
constexpr int warmup_parts = 5;

int64_t fitted_warmup(int64_t wanted, const Budget& budget) {
  return std::max<int64_t>(budget.steps > 0 ? std::min(wanted, budget.steps / warmup_parts) : wanted, 1);
}

}  // namespace

double Budget::share_used(int64_t steps_done, double seconds_used) const {
  const double of_steps = steps > 0 ? static_cast<double>(steps_done) / static_cast<double>(steps) : 0;
  const double of_time = seconds > 0 ? seconds_used / seconds : 0;
  return std::clamp(std::max(of_steps, of_time), 0.0, 1.0);
}

std::string Budget::describe() const {
  if (seconds == 0) return fmt::format("{} steps", steps);
  if (steps == 0) return format_duration(seconds);
  return fmt::format("{} steps or {}, whichever ends first", steps, format_duration(seconds));
}

Schedule::Schedule(const TrainingConfig& config, const Budget& budget)
    : type_(config.schedule),
      warmup_steps_(fitted_warmup(config.warmup_steps, budget)),
      decay_share_(config.decay_share),
      budget_(budget) {}

double Schedule::rate_factor(int64_t step, double seconds_used) const {
  return std::min(warm_up(step, seconds_used), decay(step, budget_.share_used(step - 1, seconds_used)));
}

double Schedule::warm_up(int64_t step, double seconds_used) const {
  const double by_steps = static_cast<double>(step) / static_cast<double>(warmup_steps_);
  const double by_time = budget_.share_used(0, seconds_used) * warmup_parts;
  return std::min(std::max(by_steps, by_time), 1.0);
}

double Schedule::decay(int64_t step, double share_used) const {
  const double left = decay_share_ > 0 ? std::min((1 - share_used) / decay_share_, 1.0) : 1;
  switch (type_) {
    case ScheduleType::linear:
      return left;
    case ScheduleType::cosine:
      return (1 - std::cos(std::numbers::pi * left)) / 2;
    case ScheduleType::inverse_sqrt:
      return std::sqrt(static_cast<double>(warmup_steps_) / static_cast<double>(step));
    case ScheduleType::constant:
      break;
  }
  return 1;
}

std::string Schedule::describe() const {
  std::string text = fmt::format("{}{} warm-up steps, then ", budget_.seconds > 0 ? "up to " : "", warmup_steps_);
  if (type_ == ScheduleType::inverse_sqrt) return text + "a fall with the inverse square root of the step";
  if (type_ == ScheduleType::constant || decay_share_ == 0) return text + "a constant rate";
  return text + fmt::format("a {} fall over the last {:.0f}% of the budget",
                            type_ == ScheduleType::linear ? "linear" : "cosine", decay_share_ * 100);
}

}  // namespace heed
