#pragma once

#include <string>
#include <vector>

namespace heed {

struct TableColumn {
  std::string heading;
  bool holds_numbers = false;
  std::vector<std::string> cells;
};

/// Columns of one length. In every form, a cell's text stays text.
struct TextTable {
  std::vector<TableColumn> columns;

  std::string plain() const;
  std::string markdown() const;
  /// A tabular, with the rules of the booktabs package.
  std::string latex() const;
  /// The rows, for a table element.
  std::string html() const;
  /// With a byte-order mark only if the text needs one to be read as UTF-8 by a spreadsheet.
  std::string csv() const;
};

}  // namespace heed
