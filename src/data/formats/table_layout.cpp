#include "data/formats/table_layout.hpp"

#include "base/error.hpp"
#include "base/log.hpp"
#include "data/formats/table_header.hpp"

namespace heed {

Layout find_layout(Rows rows, const PairFile& file, const std::string& name) {
  const Languages wanted = standard_tags(file.languages);
  const TableTop top = find_table_top(rows, file.config, wanted);
  const size_t titles = top.skipped - (top.header ? 1 : 0);
  const Row& first = rows[titles].cells;
  const TableSample table{.names = top.header ? first : Row(),
                          .rows = rows.subspan(top.skipped),
                          .width = top.header ? first.size() : usual_width(rows.subspan(titles)),
                          .place = fmt::format("{}, line {}", name, rows[titles].line)};
  if (top.doubtful && file.config.source_column.empty() && file.config.target_column.empty()) {
    refuse(
        "{}: the first row, {}, is unlike the rest, and may be a header or a title. For a header, set source_column "
        "and target_column to its names; for a pair, set them to numbers from 1; and delete a title",
        table.place, quoted_list(first));
  }
  Layout layout{top.skipped, table.width, table.names, choose_columns(table, file.config, wanted)};
  if (!file.notices) return layout;
  if (titles > 0) {
    log::info("{}, line {}: skipped the title {} ({} such rows in all)", name, rows[0].line, quoted_list(rows[0].cells),
              titles);
  }
  if (top.doubtful) log::warn("{}: {} is read as a pair; delete it if it is a header", table.place, quoted_list(first));
  return layout;
}

}  // namespace heed
