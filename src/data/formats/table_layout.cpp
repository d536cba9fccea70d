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

enum class SecondRow : uint8_t { none, rule, codes };

// A header may have a second row: a Markdown table's rule, or the codes of the two languages.
SecondRow second_header_row(Rows below, const Languages& wanted) {
  Row row = below.empty() ? Row() : below[0].cells;
  std::erase_if(row, is_blank);
  if (row.size() < 2) return SecondRow::none;
  const auto is_rule = [](const std::string& cell) { return cell.find_first_not_of("-: ") == std::string::npos; };
  const auto is_code = [&](const std::string& cell) { return is_wanted(language_coded(clean_text(cell)), wanted); };
  if (std::ranges::all_of(row, is_rule)) return SecondRow::rule;
  return row[0] != row[1] && std::ranges::all_of(row, is_code) ? SecondRow::codes : SecondRow::none;
}

// Adds a row of codes to the names, so that "Source" above "de-DE" names a language.
Row with_codes(Row names, const Row& codes) {
  for (size_t column = 0; column < names.size(); ++column) names[column] += " (" + cell_at(codes, column) + ')';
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
  const SecondRow second = top.header ? second_header_row(rows.subspan(top.skipped), wanted) : SecondRow::none;
  const size_t skipped = top.skipped + (second == SecondRow::none ? 0 : 1);
  const Row names = top.header ? names_above(rows.subspan(skipped), first) : Row();
  const bool configured = file.config.gives_a_column();
  const TableSample table{
      .names = second == SecondRow::codes && !configured ? with_codes(names, rows[top.skipped].cells) : names,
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
