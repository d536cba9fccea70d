#pragma once

#include <string>
#include <vector>

namespace heed {

struct TableColumn {
  std::string heading;
  bool holds_numbers = false;
  std::vector<std::string> cells;
};

/// The columns must have one length. Every form escapes its cells, so that their text is never read as markup.
struct TextTable {
  std::vector<TableColumn> columns;

  std::string plain() const;
  std::string markdown() const;
  /// Gives a tabular, with the rules of the booktabs package.
  std::string latex() const;
  /// Gives the rows of a table element.
  std::string html() const;
  /// Adds a byte-order mark only if a spreadsheet needs one to read the text as UTF-8.
  std::string csv() const;
};

}  // namespace heed
