#pragma once

#include <string>

#include "data/formats/columns.hpp"
#include "data/formats/formats.hpp"

namespace heed {

/// Says where a table's pairs are.
struct Layout {
  /// This many of the first rows are titles and the header.
  size_t skipped = 0;
  size_t width = 0;
  /// This is empty if there is none.
  Row header;
  ColumnChoice columns;
};

/// Finds the titles, the header and the columns from a table's first rows, and refuses what is ambiguous.
Layout find_layout(Rows rows, const PairFile& file, const std::string& name);

}  // namespace heed
