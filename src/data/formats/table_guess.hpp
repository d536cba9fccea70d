#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "data/formats/formats.hpp"
#include "data/formats/rows.hpp"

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

struct GuessedTable {
  /// The guess was made from these rows, so `rows` goes on after them.
  std::vector<NumberedRow> first_rows;
  std::unique_ptr<RowReader> rows;
  Layout layout;
};

/// Makes every guess about a TSV or CSV file: its separator, its use of quotes, its titles and header, and the columns
/// of the pair. Takes the file's stream. Returns nothing if there is no row, and refuses what is ambiguous.
/// These guesses decide which pairs a config trains on, so a change here changes users' models.
std::optional<GuessedTable> guess_table(PairFile& file);

}  // namespace heed
