#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace heed {

/// Measures wall time, but stands still with the process: under SIGSTOP, in a frozen container or a paused virtual
/// machine, and while the computer sleeps. No clock of the system does that, so a thread reads this one at short
/// intervals, and a long gap between two readings is taken for a stop.
class RunningClock {
 public:
  /// No more seconds than this count of one gap, so it is also the most that one stop can cost.
  static constexpr double longest_gap = 0.2;

  RunningClock();
  /// `wall_seconds` is called from several threads, one at a time.
  explicit RunningClock(std::function<double()> wall_seconds);
  ~RunningClock();
  RunningClock(const RunningClock&) = delete;
  RunningClock& operator=(const RunningClock&) = delete;

  double seconds() const;

 private:
  double advance() const;

  std::function<double()> wall_seconds_;
  mutable std::mutex mutex_;
  mutable double last_reading_;
  mutable double counted_ = 0;
  std::condition_variable closed_;
  bool closing_ = false;
  std::thread reader_;
};

}  // namespace heed
