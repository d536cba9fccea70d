#include "data/formats/table.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "base/error.hpp"
#include "base/log.hpp"
#include "data/formats/rows.hpp"
#include "text/clean.hpp"

namespace heed {
namespace {

size_t used_width(const Row& row) { return row.rend() - std::find_if_not(row.rbegin(), row.rend(), is_blank); }

void log_columns(const std::string& name, const Layout& layout) {
  const size_t source = layout.columns.source;
  const size_t target = layout.columns.target;
  const Row names{cell_at(layout.header, source), cell_at(layout.header, target)};
  log::info("{}: {}; source in column {}, target in column {}", name,
            layout.header.empty() ? "no header" : "header " + quoted_list(names), source + 1, target + 1);
}

}  // namespace

void TablePairs::OddRows::report(const std::string& name, std::string_view what) const {
  if (count > 0) log::warn("{}, line {}: {} ({} such rows in all)", name, first_line, what, count);
}

TablePairs::TablePairs(const PairFile& file, std::string name, const PairSink& sink, std::string csv_separator)
    : file_(&file), name_(std::move(name)), sink_(&sink), csv_separator_(std::move(csv_separator)) {}

void TablePairs::add(NumberedRow row) {
  if (languages_) {
    take(row);
    return;
  }
  first_rows_.push_back(std::move(row));
  if (first_rows_.size() == rows_to_judge_by) start();
}

void TablePairs::start() {
  layout_ = find_layout(first_rows_, *file_, name_);
  const std::span rows = std::span(first_rows_).subspan(layout_.skipped);
  languages_.emplace(layout_.columns, rows, standard_tags(file_->languages));
  if (file_->notices) log_columns(name_, layout_);
  for (NumberedRow& row : rows) take(row);
  first_rows_.clear();
}

void TablePairs::take(NumberedRow& row) {
  if (row.cells == layout_.header) return;  // Joining files repeats it.
  if (used_width(row.cells) > layout_.width) {
    if (!csv_separator_.empty() && !numbered_columns(file_->config).complete()) {
      refuse(
          "{}, line {}: {} fields, where {} are expected. Put text that holds a '{}' in double quotes; or, if the "
          "fields are sound, give source_column and target_column by number",
          name_, row.line, row.cells.size(), layout_.width, csv_separator_);
    }
    wide_.add(row.line);
  }
  const ColumnChoice& columns = layout_.columns;
  if (row.cells.size() <= std::max(columns.source, columns.target)) narrow_.add(row.line);
  row.cells.resize(layout_.width);
  TextPair pair{std::move(row.cells[columns.source]), std::move(row.cells[columns.target]), row.line};
  const auto code = [&](std::optional<size_t> column) { return column ? row.cells[*column] : std::string(); };
  if (languages_->fit(pair, code(columns.codes.source), code(columns.codes.target))) (*sink_)(pair);
}

void TablePairs::finish() {
  if (!first_rows_.empty()) start();
  if (!languages_) return;
  languages_->finish(name_, file_->notices);
  if (!file_->notices) return;
  wide_.report(name_,
               "more columns than the other rows; the last are ignored, so check for a separator inside a sentence");
  narrow_.report(name_, "too few columns, so a side is empty");
}

void read_table(PairFile file, const PairSink& sink) {
  RowReader rows(std::move(file.stream), file.config.format);
  TablePairs pairs(file, rows.name(), sink, std::string(rows.is_csv() ? rows.separator() : ""));
  for (NumberedRow row; rows.next(row);) pairs.add(std::exchange(row, {}));
  pairs.finish();
}

}  // namespace heed
