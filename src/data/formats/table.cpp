#include <algorithm>
#include <span>

#include "base/error.hpp"
#include "base/log.hpp"
#include "data/formats/row_languages.hpp"
#include "data/formats/table_guess.hpp"
#include "text/clean.hpp"

namespace heed {
namespace {

size_t used_width(const Row& row) { return row.rend() - std::find_if_not(row.rbegin(), row.rend(), is_blank); }

/// Counts rows that are wider or narrower than the rest, so that they are reported together.
struct OddRows {
  int64_t count = 0;
  int64_t first_line = 0;

  void add(int64_t line) { first_line = count++ == 0 ? line : first_line; }
  void report(const std::string& name, std::string_view what) const {
    if (count > 0) log::warn("{}, line {}: {} ({} such rows in all)", name, first_line, what, count);
  }
};

void log_columns(const std::string& name, const Layout& layout) {
  const size_t source = layout.columns.source;
  const size_t target = layout.columns.target;
  const Row names{cell_at(layout.header, source), cell_at(layout.header, target)};
  log::info("{}: {}; source in column {}, target in column {}", name,
            layout.header.empty() ? "no header" : "header " + quoted_list(names), source + 1, target + 1);
}

}  // namespace

void read_table(PairFile file, const PairSink& sink) {
  std::optional<GuessedTable> table = guess_table(file);
  if (!table) return;
  RowReader& reader = *table->rows;
  Layout& layout = table->layout;
  ColumnChoice& columns = layout.columns;
  const std::span first_rows = std::span(table->first_rows).subspan(layout.skipped);
  RowLanguages languages(columns, first_rows, standard_tags(file.languages));
  if (file.notices) log_columns(reader.name(), layout);
  OddRows wide;
  OddRows narrow;
  const auto take = [&](NumberedRow& row) {
    if (row.cells == layout.header) return;  // Joining files repeats it.
    if (used_width(row.cells) > layout.width) {
      if (reader.is_csv() && !numbered_columns(file.config).complete()) {
        refuse(
            "{}, line {}: {} fields, where {} are expected. Put text that holds a '{}' in double quotes; or, if the "
            "fields are sound, give source_column and target_column by number",
            reader.name(), row.line, row.cells.size(), layout.width, reader.separator());
      }
      wide.add(row.line);
    }
    if (row.cells.size() <= std::max(columns.source, columns.target)) narrow.add(row.line);
    row.cells.resize(layout.width);
    TextPair pair{std::move(row.cells[columns.source]), std::move(row.cells[columns.target]), row.line};
    const auto code = [&](std::optional<size_t> column) { return column ? row.cells[*column] : std::string(); };
    if (languages.fit(pair, code(columns.codes.source), code(columns.codes.target))) sink(pair);
  };
  for (NumberedRow& row : first_rows) take(row);
  for (NumberedRow row; reader.next(row);) take(row);
  languages.finish(reader.name(), file.notices);
  if (!file.notices) return;
  wide.report(reader.name(),
              "more columns than the other rows; the last are ignored, so check for a separator inside a sentence");
  narrow.report(reader.name(), "too few columns, so a side is empty");
}

}  // namespace heed
