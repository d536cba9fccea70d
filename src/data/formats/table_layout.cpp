#include "data/formats/table_layout.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/log.hpp"
#include "data/formats/column_names.hpp"
#include "data/formats/language_data.hpp"
#include "data/formats/table_header.hpp"
#include "text/clean.hpp"

namespace heed {
namespace {

// A header may have a second row: a Markdown table's rule, or the codes of the two languages.
bool continues_header(Row row, const Languages& wanted) {
  std::erase_if(row, is_blank);
  const auto is_rule = [](const std::string& cell) { return cell.find_first_not_of("-: ") == std::string::npos; };
  const auto is_code = [&](const std::string& cell) { return is_wanted(language_coded(clean_text(cell)), wanted); };
  return row.size() >= 2 &&
         (std::ranges::all_of(row, is_rule) || (row[0] != row[1] && std::ranges::all_of(row, is_code)));
}

// Adds a header's second row to its names, so that "Source" above "de-DE" names a language.
Row with_second_row(Row names, const Row& second) {
  for (size_t column = 0; column < names.size(); ++column) names[column] += " (" + cell_at(second, column) + ')';
  return names;
}

// R's write.table numbers the rows, and leaves that column out of the header.
Row names_above(Rows rows, Row header) {
  if (rows.size() >= 2 && usual_width(rows) == header.size() + 1 && cell_at(rows[0].cells, 0) == "1" &&
      cell_at(rows[1].cells, 0) == "2") {
    header.insert(header.begin(), "");
  }
  return header;
}

}  // namespace

Layout find_layout(Rows rows, const PairFile& file, const std::string& name) {
  const Languages wanted = standard_tags(file.languages);
  const TableTop top = find_table_top(rows, file.config, wanted);
  const size_t titles = top.skipped - (top.header ? 1 : 0);
  const Row& first = rows[titles].cells;
  const bool two_row_header =
      top.header && top.skipped < rows.size() && continues_header(rows[top.skipped].cells, wanted);
  const size_t skipped = top.skipped + (two_row_header ? 1 : 0);
  const Row names = top.header ? names_above(rows.subspan(skipped), first) : Row();
  const bool configured = !file.config.source_column.empty() || !file.config.target_column.empty();
  const TableSample table{
      .names = two_row_header && !configured ? with_second_row(names, rows[top.skipped].cells) : names,
      .rows = rows.subspan(skipped),
      .width = top.header ? names.size() : usual_width(rows.subspan(titles)),
      .place = fmt::format("{}, line {}", name, rows[titles].line)};
  if (top.doubtful && !configured) {
    refuse(
        "{}: the first row, {}, is unlike the rest, and may be a header or a title. For a header, set source_column "
        "and target_column to its names; for a pair, set them to numbers from 1; and delete a title",
        table.place, quoted_list(first));
  }
  Layout layout{skipped, table.width, names, choose_columns(table, file.config, wanted)};
  if (!file.notices) return layout;
  if (titles > 0) {
    log::info("{}, line {}: skipped the title {} ({} such rows in all)", name, rows[0].line, quoted_list(rows[0].cells),
              titles);
  }
  if (top.doubtful) log::warn("{}: {} is read as a pair; delete it if it is a header", table.place, quoted_list(first));
  return layout;
}

}  // namespace heed
