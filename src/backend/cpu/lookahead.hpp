#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "tensor/host_view.hpp"

namespace heed {

/// Fetches matrices that will be needed soon, a few cache lines between one tile of a product and the next. The
/// hardware cannot foresee them, and asking for them all at once would stall as long as waiting for them.
class Lookahead {
 public:
  Lookahead() = default;
  /// The fetches are spread over this many calls of advance().
  Lookahead(const View& first, const View& second, int calls) : views_{as_runs(first), as_runs(second)} {
    int64_t lines = 0;
    for (const View& view : views_) lines += int64_t{view.rows} * ceil_div(view.cols, line_floats);
    lines_at_once_ = static_cast<int>(std::min<int64_t>(ceil_div<int64_t>(lines, std::max(calls, 1)), most_lines));
  }

  void advance() {
    for (int left = lines_at_once_; left > 0 && current_ < views_.size();) {
      View& view = views_[current_];
      if (view.rows == 0) {
        ++current_;
        continue;
      }
      for (; left > 0 && col_ < view.cols; --left, col_ += line_floats) __builtin_prefetch(data_of(view) + col_, 0, 2);
      if (col_ < view.cols) return;
      col_ = 0;
      if (--view.rows > 0) view.offset += view.stride;
    }
  }

 private:
  static constexpr int line_floats = 16;
  static constexpr int most_lines = 48;

  static View as_runs(const View& view) {
    return view.size() > 0 && view.contiguous() ? view.reshaped(static_cast<int>(view.size())) : view;
  }

  std::array<View, 2> views_;
  size_t current_ = 0;
  int col_ = 0;
  int lines_at_once_ = 0;
};

}  // namespace heed
