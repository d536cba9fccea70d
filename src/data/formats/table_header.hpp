#pragma once

#include "data/formats/column_contents.hpp"

namespace heed {

/// Says what stands above a table's pairs.
struct TableTop {
  /// This many of the first rows are titles and the header.
  size_t skipped = 0;
  /// The last of them is a header.
  bool header = false;
  /// The first row after them may as well be a header or a title.
  bool doubtful = false;
};

/// `wanted` has standard tags.
TableTop find_table_top(Rows rows, const CorpusConfig& config, const Languages& wanted);

/// Returns the number of cells that the rows commonly have.
size_t usual_width(Rows rows);

}  // namespace heed
