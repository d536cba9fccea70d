#include <algorithm>
#include <span>

#include "base/error.hpp"
#include "base/log.hpp"
#include "text/clean.hpp"
#include "text/formats/formats.hpp"
#include "text/formats/rows.hpp"

namespace heed {
namespace {

struct NumberedRow {
  Row cells;
  int64_t line = 0;
};

struct Layout {
  /// Of the first rows, how many are titles and the header.
  size_t skipped = 0;
  size_t width = 0;
  size_t source = 0;
  size_t target = 1;
};

size_t filled_cells(const Row& row) { return row.size() - std::ranges::count_if(row, is_blank); }

size_t used_width(const Row& row) { return row.rend() - std::find_if_not(row.rbegin(), row.rend(), is_blank); }

bool is_title(const Row& row) { return filled_cells(row) < 2 || row[0].starts_with('#'); }

// A number, a date or a score; or a key such as "s-0042", which has digits and no space.
bool is_figure(std::string_view cell) {
  const std::string text = clean_text(cell);
  const auto is_key_character = [](unsigned char byte) { return byte > ' ' && byte < 0x7F; };
  return text.empty() ||
         (text.find_first_of("0123456789") != std::string::npos && std::ranges::all_of(text, is_key_character));
}

size_t usual_width(std::span<const NumberedRow> rows) {
  std::vector<size_t> widths;
  for (const NumberedRow& row : rows) {
    if (row.cells.size() > 1) widths.push_back(row.cells.size());
  }
  std::ranges::sort(widths);
  return widths.empty() ? 2 : widths[(widths.size() - 1) / 2];
}

/// All columns, those that hold text coming first.
std::vector<size_t> text_columns_first(std::span<const NumberedRow> rows, size_t width) {
  std::vector<size_t> text;
  std::vector<size_t> all;
  for (size_t column = 0; column < width; ++column) {
    const auto has_text = [&](const NumberedRow& row) {
      return column < row.cells.size() && !is_figure(row.cells[column]);
    };
    // One row may be a header that was not recognised.
    if (std::ranges::count_if(rows, has_text) >= std::min<ptrdiff_t>(2, std::ssize(rows))) text.push_back(column);
    all.push_back(column);
  }
  if (text.size() < 2) return all;
  text.insert(text.end(), all.begin(), all.end());
  return text;
}

// After the titles, the first row is a header if it reads like one. A later row has to name both sides.
std::optional<size_t> find_header(std::span<const NumberedRow> rows, const PairFile& file) {
  constexpr size_t most_titles = 12;
  bool after_titles = true;
  for (size_t index = 0; index < std::min(rows.size(), most_titles); ++index) {
    const Row& cells = rows[index].cells;
    const Columns named = named_columns(cells, file.config, file.languages);
    const auto labels =
        std::ranges::count_if(cells, [](const auto& cell) { return names_a_language(cell) || names_a_side(cell); });
    const bool given_name =
        (named.source && !file.config.source_column.empty()) || (named.target && !file.config.target_column.empty());
    const bool plain_words =
        std::ranges::count(cells, "text") + std::ranges::count(cells, "sentence") > 0 && labels > 0;
    const bool two_sides = std::ranges::count_if(cells, names_a_side) >= 2;
    if (named.complete() || two_sides || (after_titles && (labels >= 2 || given_name || plain_words))) return index;
    after_titles = after_titles && is_title(cells);
  }
  return std::nullopt;
}

Layout find_layout(std::span<const NumberedRow> rows, const PairFile& file, const std::string& name) {
  const std::optional<size_t> header = find_header(rows, file);
  Layout layout;
  if (header) layout.skipped = *header + 1;
  while (!header && layout.skipped + 1 < rows.size() && rows[layout.skipped].cells.size() < 2) ++layout.skipped;
  const NumberedRow& first = rows[header.value_or(layout.skipped)];
  const std::string place = fmt::format("{}, line {}", name, first.line);
  layout.width = std::max(header ? first.cells.size() : 0, usual_width(rows.subspan(layout.skipped)));
  if (header && first.cells.size() < layout.width) layout.width = first.cells.size();

  Columns columns = numbered_columns(file.config);
  if (header || !columns.complete()) check_names(first.cells, file.config, file.languages, place);
  if (header) {
    const Columns named = named_columns(first.cells, file.config, file.languages);
    columns = {columns.source ? columns.source : named.source, columns.target ? columns.target : named.target};
    std::vector<size_t> languages;
    for (size_t column = 0; column < first.cells.size(); ++column) {
      if (names_a_language(first.cells[column])) languages.push_back(column);
    }
    columns = with_defaults(columns, languages);
  }
  columns = with_defaults(columns, text_columns_first(rows.subspan(layout.skipped), layout.width));
  layout.source = columns.source.value_or(0);
  layout.target = columns.target.value_or(1);
  if (std::max(layout.source, layout.target) >= layout.width || layout.source == layout.target) {
    refuse("{}: it has {} columns, and source_column and target_column must be two of them, not {} and {}", place,
           layout.width, layout.source + 1, layout.target + 1);
  }
  if (file.notices && (header || layout.width > 2)) {
    log::info("{}: {} {}; source in column {}, target in column {}", place, header ? "header" : "first pair",
              quoted_list({first.cells.size() > layout.source ? first.cells[layout.source] : "",
                           first.cells.size() > layout.target ? first.cells[layout.target] : ""}),
              layout.source + 1, layout.target + 1);
  }
  return layout;
}

/// Rows that are wider or narrower than the rest, to be reported together.
struct OddRows {
  int64_t count = 0;
  int64_t first_line = 0;

  void add(int64_t line) { first_line = count++ == 0 ? line : first_line; }
  void report(const std::string& name, std::string_view what) const {
    if (count > 0) log::warn("{}, line {}: {} ({} such rows in all)", name, first_line, what, count);
  }
};

}  // namespace

void read_table(PairFile file, const PairSink& sink) {
  constexpr size_t rows_to_judge_by = 100;
  RowReader reader(std::move(file.stream), file.config.format);
  const auto next = [&](NumberedRow& row) {
    while (reader.next(row.cells)) {
      row.line = reader.line_number();
      if (filled_cells(row.cells) > 0) return true;
    }
    return false;
  };
  std::vector<NumberedRow> first_rows;
  for (NumberedRow row; first_rows.size() < rows_to_judge_by && next(row);) first_rows.push_back(row);
  if (first_rows.empty()) return;

  const Layout layout = find_layout(first_rows, file, reader.name());
  const Row header = layout.skipped > 0 ? first_rows[layout.skipped - 1].cells : Row();
  OddRows wide;
  OddRows narrow;
  const auto take = [&](NumberedRow& row) {
    if (row.cells == header) return;  // Joining files repeats it.
    if (used_width(row.cells) > layout.width) {
      if (reader.is_csv() && !numbered_columns(file.config).complete()) {
        refuse(
            "{}, line {}: {} fields, where {} are expected. Put text that holds a '{}' in double quotes; or, if the "
            "fields are sound, give source_column and target_column by number",
            reader.name(), row.line, row.cells.size(), layout.width, reader.separator());
      }
      wide.add(row.line);
    }
    if (row.cells.size() <= std::max(layout.source, layout.target)) narrow.add(row.line);
    row.cells.resize(layout.width);
    TextPair pair{std::move(row.cells[layout.source]), std::move(row.cells[layout.target]), row.line};
    sink(pair);
  };
  for (NumberedRow& row : std::span(first_rows).subspan(layout.skipped)) take(row);
  for (NumberedRow row; next(row);) take(row);
  if (!file.notices) return;
  wide.report(reader.name(),
              "more columns than the other rows; the last are ignored, so check for a separator inside a sentence");
  narrow.report(reader.name(), "too few columns, so a side is empty");
}

}  // namespace heed
