#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace heed {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Gives text such as "42 s", "3 min 05 s" or "2 h 07 min".
std::string format_duration(double seconds);

/// A line of stderr that is drawn over and over, if stderr is a terminal. Log messages push it down.
class ProgressBar {
 public:
  explicit ProgressBar(bool wanted = true);
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  bool visible() const { return visible_; }
  /// Tells whether it is time to draw again. Work that is over in a moment never shows a bar.
  bool due() const;
  /// `share` runs from 0 to 1, if it is known. `text` must be ASCII, because it is cut by bytes to fit the line.
  void draw(std::optional<double> share, std::string_view text);
  void erase();

 private:
  bool visible_;
  bool drawn_ = false;
  Stopwatch since_drawn_;
};

}  // namespace heed
