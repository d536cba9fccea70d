#include "base/os/running_clock.hpp"

#include <algorithm>
#include <chrono>
#include <system_error>
#include <utility>

namespace heed {

RunningClock::RunningClock()
    : RunningClock(
          [] { return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count(); }) {}

RunningClock::RunningClock(std::function<double()> wall_seconds)
    : wall_seconds_(std::move(wall_seconds)), last_reading_(wall_seconds_()) {
  const std::scoped_lock until_assigned(mutex_);
  try {
    reader_ = std::thread([this] {
      const std::chrono::duration<double> interval(longest_gap / 4);
      std::unique_lock lock(mutex_);
      while (!closed_.wait_for(lock, interval, [this] { return closing_; })) advance();
    });
  } catch (const std::system_error&) {
    return;  // Where no thread can start, this is a plain wall clock.
  }
}

RunningClock::~RunningClock() {
  if (!reader_.joinable()) return;
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  closed_.notify_one();
  reader_.join();
}

double RunningClock::seconds() const {
  const std::scoped_lock lock(mutex_);
  return advance();
}

double RunningClock::advance() const {
  const double now = wall_seconds_();
  const double gap = now - std::exchange(last_reading_, now);
  return counted_ += reader_.joinable() ? std::min(gap, longest_gap) : gap;
}

}  // namespace heed
