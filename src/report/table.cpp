#include "report/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "report/markup.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

using CellWriter = std::function<std::string(const TableColumn&, const std::string&)>;

struct RowForm {
  std::string_view start;
  std::string_view between;
  std::string_view end;
};

std::string one_row(const TextTable& table, const RowForm& form,
                    const std::function<std::string(const TableColumn&)>& cell) {
  std::string line(form.start);
  for (const TableColumn& column : table.columns) {
    line += std::string(&column == table.columns.data() ? "" : form.between) + cell(column);
  }
  if (form.end == "\n") line.erase(line.find_last_not_of(' ') + 1);
  return line + std::string(form.end);
}

std::string heading_row(const TextTable& table, const RowForm& form, const CellWriter& write) {
  return one_row(table, form, [&](const TableColumn& column) { return write(column, column.heading); });
}

std::string body_rows(const TextTable& table, const RowForm& form, const CellWriter& write) {
  std::string text;
  for (size_t row = 0; row < table.columns.front().cells.size(); ++row) {
    text += one_row(table, form, [&](const TableColumn& column) { return write(column, column.cells[row]); });
  }
  return text;
}

/// Puts the text on one line, with each of `special` replaced by replace(letter).
std::string with_replaced(std::string_view text, std::string_view special, std::string (*replace)(char)) {
  std::string result;
  for (const char letter : text) {
    if (special.find(letter) != std::string_view::npos) {
      result += replace(letter);
    } else {
      result += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    }
  }
  return result;
}

std::string csv_cell(const TableColumn& column, const std::string& text) {
  // A spreadsheet would run such text as a formula.
  const bool formula = !column.holds_numbers && trim(text).find_first_of("=+-@") == 0;
  if (!formula && text.find_first_of(",;\"\n\r\t") == std::string::npos) return text;
  std::string quoted = formula ? "\"'" : "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

}  // namespace

void TextTable::add_row(std::vector<std::string> cells) {
  for (size_t column = 0; column < columns.size(); ++column)
    columns[column].cells.push_back(std::move(cells.at(column)));
}

std::string TextTable::plain() const {
  const CellWriter write = [](const TableColumn& column, const std::string& text) {
    const auto shown = [](const std::string& cell) { return with_replaced(cell, "", nullptr); };
    int width = display_width(column.heading);
    for (const std::string& cell : column.cells) width = std::max(width, display_width(shown(cell)));
    const std::string padding(width - display_width(shown(text)), ' ');
    return column.holds_numbers ? padding + shown(text) : shown(text) + padding;
  };
  const RowForm form{"", "  ", "\n"};
  return heading_row(*this, form, write) + body_rows(*this, form, write);
}

std::string TextTable::markdown() const {
  const CellWriter write = [](const TableColumn&, const std::string& text) {
    return with_replaced(text, "\\`*_[]<>|&~$", [](char letter) { return std::string{'\\', letter}; });
  };
  const RowForm form{"| ", " | ", " |\n"};
  return heading_row(*this, form, write) +
         one_row(*this, form, [](const TableColumn& column) { return column.holds_numbers ? "---:" : "---"; }) +
         body_rows(*this, form, write);
}

std::string TextTable::html(std::string_view style) const {
  if (columns.empty()) return {};
  const auto writer = [](const char* tag) -> CellWriter {
    return [tag](const TableColumn& column, const std::string& text) {
      return fmt::format("<{0} {1}>{2}</{0}>", tag, column.holds_numbers ? R"(class="number")" : R"(dir="auto")",
                         escaped(text));
    };
  };
  const RowForm form{"<tr>", "", "</tr>\n"};
  return fmt::format("<div class=\"scrolls\"><table class=\"{}\">\n{}{}</table></div>\n", style,
                     heading_row(*this, form, writer("th")), body_rows(*this, form, writer("td")));
}

std::string TextTable::csv() const {
  const RowForm form{"", ",", "\r\n"};
  const std::string text = heading_row(*this, form, csv_cell) + body_rows(*this, form, csv_cell);
  const bool is_ascii =
      std::ranges::all_of(text, [](char letter) { return static_cast<unsigned char>(letter) < 0x80; });
  return is_ascii ? text : std::string(byte_order_mark) + text;
}

}  // namespace heed
