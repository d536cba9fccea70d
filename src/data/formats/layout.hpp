#pragma once

#include <span>

#include "data/formats/columns.hpp"
#include "data/formats/formats.hpp"

namespace heed {

struct NumberedRow {
  Row cells;
  int64_t line = 0;
};

/// Where a table's pairs are.
struct Layout {
  /// Of the first rows, how many are titles and the header.
  size_t skipped = 0;
  size_t width = 0;
  size_t source = 0;
  size_t target = 1;
};

/// Judges by a table's first rows, of which none is blank and there is at least one.
Layout find_layout(std::span<const NumberedRow> rows, const PairFile& file, const std::string& name);

}  // namespace heed
