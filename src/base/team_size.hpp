#pragma once

#include <algorithm>

namespace heed {

/// Chooses how many threads share each kernel. They spin while they wait for each other, which is the fastest way on
/// free cores. But when another program takes a member's core, all wait for it for milliseconds, in every kernel. So
/// after such a stall the team is halved for a pause, and the pause grows while the stalls come back.
/// All times are in seconds.
class TeamSize {
 public:
  int allowed(int wanted, double now) const { return now < pause_end_ ? std::min(wanted, reduced_) : wanted; }

  /// Tells whether a kernel took long enough to have stalled. The scheduler lends a core for a millisecond or more.
  static bool is_long(double seconds) { return seconds > 1e-3; }

  /// Learns from a kernel that `team` threads ran from `start` to `end`, in which one worked for only `shortest_share`.
  void record(int team, double start, double end, double shortest_share) {
    if (!is_long(end - start - most_imbalance * shortest_share)) {
      if (start >= pause_end_) calm_ += end - start;
      return;
    }
    pause_ = calm_ >= forgetting_calm ? shortest_pause : std::min(4 * pause_, longest_pause);
    pause_end_ = end + pause_;
    reduced_ = std::max(team / 2, 1);
    calm_ = 0;
  }

 private:
  /// Even ranges of items differ by up to a factor of two.
  static constexpr double most_imbalance = 3;
  static constexpr double shortest_pause = 0.01;
  static constexpr double longest_pause = 1;
  static constexpr double forgetting_calm = 0.02;

  int reduced_ = 1;
  double pause_ = 0;
  double pause_end_ = 0;
  /// This is how long the whole team has worked since the last stall.
  double calm_ = forgetting_calm;
};

}  // namespace heed
