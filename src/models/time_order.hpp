#pragma once

#include <span>

#include "tensor/workspace.hpp"

namespace heed {

enum class Direction { forward, backward };

/// Orders tokens as a recurrence meets them: by step, and longest sentence first within a step. The sentences
/// that are still running are then always the first rows, so nothing is padded or masked.
struct TimeOrder {
  TimeOrder(Workspace& workspace, std::span<const int> offsets, Direction direction);

  int steps() const { return step_offsets.count() - 1; }
  int running(int step) const { return step_offsets[step + 1] - step_offsets[step]; }

  Indices sentences;
  Indices step_offsets;
  /// The first gives each row in time order its row in sentence order, and the second does the reverse.
  Indices token_rows;
  Indices time_rows;
};

}  // namespace heed
