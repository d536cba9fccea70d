#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "tensor/host_view.hpp"

namespace heed {

/// Names `count` cache lines that lie `step` floats apart.
struct Lines {
  const float* first = nullptr;
  ptrdiff_t step = 0;
  int count = 0;
};

/// Deals out the cache lines of matrices that will be needed soon, for the tiles of a product to fetch between their
/// multiplications. The hardware cannot foresee them, and asking for many at once stalls as long as waiting for them.
class Lookahead {
 public:
  Lookahead() = default;
  /// The lines are spread over this many calls of next(), with at most `most` in each.
  Lookahead(const std::array<View, 2>& views, int calls, int most) {
    int64_t lines = 0;
    for (const View& view : views) {
      if (view.size() == 0) continue;
      // A matrix with gaps is taken a column of lines at a time.
      const bool is_dense = view.contiguous();
      const auto across = static_cast<int>(ceil_div<size_t>(is_dense ? view.size() : view.cols, line_floats));
      walks_[walk_count_++] = is_dense ? Walk{{data_of(view), line_floats, across}, 1}
                                       : Walk{{data_of(view), view.stride, view.rows}, across};
      lines += int64_t{across} * (is_dense ? 1 : view.rows);
    }
    at_once_ = static_cast<int>(std::min<int64_t>(ceil_div<int64_t>(lines, std::max(calls, 1)), most));
  }

  Lines next() {
    if (current_ == walk_count_) return {};
    Walk& walk = walks_[current_];
    const Lines lines{walk.column.first + taken_ * walk.column.step, walk.column.step,
                      std::min(at_once_, walk.column.count - taken_)};
    taken_ += lines.count;
    if (taken_ == walk.column.count) {
      taken_ = 0;
      walk.column.first += line_floats;
      if (--walk.columns == 0) ++current_;
    }
    return lines;
  }

 private:
  static constexpr int line_floats = 16;

  struct Walk {
    Lines column;
    int columns = 0;
  };

  std::array<Walk, 2> walks_;
  int walk_count_ = 0;
  int current_ = 0;
  int taken_ = 0;
  int at_once_ = 0;
};

}  // namespace heed
