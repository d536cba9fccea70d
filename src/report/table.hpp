#pragma once

#include <string>
#include <string_view>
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

  void add_row(std::vector<std::string> cells);

  std::string plain() const;
  std::string markdown() const;
  /// Gives a table element of the class `style`, which scrolls on a narrow page. Without columns it gives nothing.
  std::string html(std::string_view style = "results") const;
  /// Adds a byte-order mark only if a spreadsheet needs one to read the text as UTF-8.
  std::string csv() const;
};

}  // namespace heed
