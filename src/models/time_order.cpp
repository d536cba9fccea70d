#include "models/time_order.hpp"

#include <algorithm>
#include <numeric>

namespace heed {

TimeOrder::TimeOrder(Workspace& workspace, std::span<const int> offsets, Direction direction) {
  const auto length = [&](int sentence) { return offsets[sentence + 1] - offsets[sentence]; };
  List<int> order = workspace.list<int>(offsets.size() - 1);
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(),
            [&](int a, int b) { return std::pair(-length(a), a) < std::pair(-length(b), b); });

  List<int> starts = workspace.list<int>(length(order[0]) + 1);
  List<int> from = workspace.list<int>(offsets.back());
  List<int> to = workspace.list<int>(offsets.back());
  int row = 0;
  for (int step = 0; step < length(order[0]); ++step) {
    for (const int sentence : order) {
      if (step >= length(sentence)) break;
      from[row] = direction == Direction::forward ? offsets[sentence] + step : offsets[sentence + 1] - 1 - step;
      to[from[row]] = row;
      ++row;
    }
    starts[step + 1] = row;
  }
  sentences = workspace.indices(std::move(order));
  step_offsets = workspace.indices(std::move(starts));
  token_rows = workspace.indices(std::move(from));
  time_rows = workspace.indices(std::move(to));
}

}  // namespace heed
