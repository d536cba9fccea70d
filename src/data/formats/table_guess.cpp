#include "data/formats/table_guess.hpp"

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>

#include "base/error.hpp"
#include "base/log.hpp"
#include "text/clean.hpp"

namespace heed {
namespace {

using Rows = std::span<const NumberedRow>;

std::string cell_at(const Row& row, size_t column) { return column < row.size() ? clean_text(row[column]) : ""; }

bool is_title(const Row& row) {
  return std::ssize(row) - std::ranges::count_if(row, is_blank) < 2 || row[0].starts_with('#');
}

bool is_label(const std::string& cell) { return names_a_language(cell) || names_a_side(cell); }

// A figure is a number, a date or a score; or a key such as "s-0042", which has digits and no space.
bool is_figure(const std::string& cell) {
  const auto is_key_character = [](unsigned char byte) { return byte > ' ' && byte < 0x7F; };
  return cell.find_first_of("0123456789") != std::string::npos && std::ranges::all_of(cell, is_key_character);
}

bool holds_figures(Rows rows, size_t column) {
  return rows.size() >= 2 &&
         std::ranges::all_of(rows, [&](const NumberedRow& row) { return is_figure(cell_at(row.cells, column)); });
}

// A column holds no text if it is empty, is of figures, or gives each row's language.
bool holds_text(Rows rows, size_t column) {
  return std::ranges::any_of(rows, [&](const NumberedRow& row) {
    const std::string cell = cell_at(row.cells, column);
    return !cell.empty() && !is_figure(cell) && !names_a_language(cell);
  });
}

size_t usual_width(Rows rows) {
  std::vector<size_t> widths;
  for (const NumberedRow& row : rows) {
    if (row.cells.size() > 1) widths.push_back(row.cells.size());
  }
  std::ranges::sort(widths);
  return widths.empty() ? 2 : widths[(widths.size() - 1) / 2];
}

// These weaker signs of a header are good only for the first row after any titles.
bool reads_like_header(const Row& cells, Rows below, const Columns& named, const CorpusConfig& config) {
  const auto labels = std::ranges::count_if(cells, is_label);
  if (labels >= 2 || (named.source && !config.source_column.empty()) || (named.target && !config.target_column.empty()))
    return true;
  for (size_t column = 0; column < cells.size(); ++column) {
    const std::string cell = cell_at(cells, column);
    if (labels > 0 && (cell == "text" || cell == "sentence")) return true;
    if (!is_title(cells) && !cell.empty() && !is_figure(cell) && holds_figures(below, column)) return true;
  }
  return false;
}

std::optional<size_t> find_header(Rows rows, const PairFile& file) {
  constexpr size_t most_titles = 12;
  bool after_titles = true;
  for (size_t index = 0; index < std::min(rows.size(), most_titles); ++index) {
    const Row& cells = rows[index].cells;
    const Rows below = rows.subspan(index + 1);
    // Where every row names its languages, none is a header.
    const auto label = static_cast<size_t>(std::ranges::find_if(cells, names_a_language) - cells.begin());
    if (label < cells.size() && cells.size() > 2 && !below.empty() && cell_at(below[0].cells, label) == cells[label])
      break;

    const Columns named = named_columns(cells, file.config, file.languages);
    if (named.complete() || std::ranges::count_if(cells, names_a_side) >= 2) return index;
    if (after_titles && reads_like_header(cells, below, named, file.config)) return index;
    after_titles = after_titles && is_title(cells);
  }
  return std::nullopt;
}

Columns choose_columns(const Row& header, Rows body, size_t width, const PairFile& file, const std::string& place) {
  std::vector<size_t> all(width);
  std::iota(all.begin(), all.end(), 0);
  std::vector<size_t> languages = all;
  std::erase_if(languages, [&](size_t column) { return !names_a_language(cell_at(header, column)); });
  std::vector<size_t> texts = all;
  std::erase_if(texts, [&](size_t column) { return !holds_text(body, column); });

  const Columns named = named_columns(header, file.config, file.languages);
  const Columns columns = with_defaults(with_defaults(either(numbered_columns(file.config), named), languages),
                                        texts.size() >= 2 ? texts : all);
  const auto guessed_figures = [&](std::optional<size_t> column, std::optional<size_t> by_name,
                                   const std::string& setting) {
    return column && !by_name && setting.empty() && (named.source || named.target) && holds_figures(body, *column);
  };
  if (guessed_figures(columns.source, named.source, file.config.source_column) ||
      guessed_figures(columns.target, named.target, file.config.target_column)) {
    refuse("{}: of the columns {}, only one holds text; if they are sound, set source_column and target_column", place,
           quoted_list(header));
  }
  return columns;
}

Layout find_layout(Rows rows, const PairFile& file, const std::string& name) {
  const std::optional<size_t> header = find_header(rows, file);
  Layout layout{.skipped = header ? *header + 1 : 0};
  while (!header && layout.skipped + 1 < rows.size() && rows[layout.skipped].cells.size() < 2) ++layout.skipped;
  const Rows body = rows.subspan(layout.skipped);
  const NumberedRow& first = rows[header.value_or(layout.skipped)];
  const std::string place = fmt::format("{}, line {}", name, first.line);
  layout.width = header ? first.cells.size() : usual_width(body);

  if (header || !numbered_columns(file.config).complete()) check_names(first.cells, file.config, file.languages, place);
  const Columns columns = choose_columns(header ? first.cells : Row(), body, layout.width, file, place);
  layout.source = columns.source.value_or(0);
  layout.target = columns.target.value_or(1);
  if (std::max(layout.source, layout.target) >= layout.width || layout.source == layout.target) {
    refuse("{}: it has {} columns, and source_column and target_column must be two of them, not {} and {}", place,
           layout.width, layout.source + 1, layout.target + 1);
  }
  if (file.notices && (header || layout.width > 2)) {
    log::info("{}: {} {}; source in column {}, target in column {}", place, header ? "header" : "first pair",
              quoted_list({cell_at(first.cells, layout.source), cell_at(first.cells, layout.target)}),
              layout.source + 1, layout.target + 1);
  }
  return layout;
}

}  // namespace

std::optional<GuessedTable> guess_table(PairFile& file) {
  constexpr size_t rows_to_judge_by = 100;
  GuessedTable table{.rows = std::make_unique<RowReader>(std::move(file.stream), file.config.format)};
  for (NumberedRow row; table.first_rows.size() < rows_to_judge_by && table.rows->next(row);) {
    table.first_rows.push_back(row);
  }
  if (table.first_rows.empty()) return std::nullopt;
  table.layout = find_layout(table.first_rows, file, table.rows->name());
  return table;
}

}  // namespace heed
