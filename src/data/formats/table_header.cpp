#include "data/formats/table_header.hpp"

#include <algorithm>
#include <array>

#include "data/formats/column_names.hpp"
#include "data/formats/columns.hpp"
#include "data/formats/direction.hpp"
#include "data/formats/language_data.hpp"
#include "text/clean.hpp"

namespace heed {
namespace {

constexpr size_t most_titles = 12;
// A row's shape stands out only against this many others.
constexpr size_t fewest_to_compare = 4;

// A comment's commas are followed by spaces. Without that sign, "# of items" may start a pair.
bool is_plain_title(const Row& row, size_t width) {
  return std::ssize(row) - std::ranges::count_if(row, is_blank) < 2 ||
         (row[0].starts_with("# ") && (row.size() != width || row[1].starts_with(' ')));
}

bool stands_for_no_value(const std::string& cell) {
  constexpr std::array words{"n/a", "n.a.", "na", "nan", "none", "null", "nil", "unknown", "tbd", "#n/a"};
  return std::ranges::count(words, folded(cell)) > 0 || cell.find_first_not_of("-–—?") == std::string::npos;
}

// Programs name columns so: "0" and "1", "col1" and "col2", "text_a" and "text_b", or "A" and "B".
bool count_up(const std::string& first, const std::string& second) {
  if (first.empty() || first == "a" || std::string_view("012aA").find(first.back()) == std::string_view::npos)
    return false;
  return second == first.substr(0, first.size() - 1) + static_cast<char>(first.back() + 1);
}

bool has_gap_after(Rows rows, size_t index) {
  int64_t lines = 1;
  for (const std::string& cell : rows[index].cells) lines += std::ranges::count(cell, '\n');
  return index + 1 < rows.size() && rows[index + 1].line > rows[index].line + lines;
}

/// Compares one of the first rows with those below it.
class TopRow {
 public:
  TopRow(Rows rows, size_t index, const Languages& wanted) : wanted_(&wanted), below_(rows.subspan(index + 1)) {
    constexpr size_t most_columns = 1000;
    const Row& row = rows[index].cells;
    contents_ = judge_columns(below_, std::min(row.size(), most_columns), wanted);
    for (size_t column = 0; column < contents_.size(); ++column) {
      const std::string& cell = cells_.emplace_back(cell_at(row, column));
      // A cell that comes again below is a value, unless the whole row does, as where files were joined.
      const bool is_value = (contents_[column] == Contents::languages && !language_coded(cell).empty()) ||
                            std::ranges::any_of(below_, [&](const NumberedRow& other) {
                              return cell_at(other.cells, column) == cell && other.cells != row;
                            });
      has_values_ = has_values_ || (is_value && !cell.empty() && !is_text(contents_[column]));
      names_.push_back(is_value && !is_text(contents_[column]) ? ColumnName() : read_column_name(cell, wanted));
      if (is_text(contents_[column])) texts_.push_back(column);
    }
  }

  /// Only such a row is a header below rows that are not plainly titles.
  bool names_both_sides() const {
    const auto names = [&](Side side, const std::string& language) {
      return std::ranges::any_of(names_, [&](const ColumnName& name) {
        return name.exact && (name.side == side || language_closeness(name.language, language) > 0);
      });
    };
    return names(Side::source, wanted_->source) && names(Side::target, wanted_->target) && has_different_names();
  }

  bool is_header() const {
    for (size_t index = 1; index < texts_.size(); ++index) {
      if (count_up(cells_[texts_[index - 1]], cells_[texts_[index]]) && !has_sentences() && !has_values_) return true;
    }
    if (has_values_ || has_numbers_over_numbers()) return false;
    if (has_different_names()) return true;
    if (has_sentences() || is_own_translation()) return false;
    for (size_t column = 0; column < cells_.size(); ++column) {
      const ColumnName& name = names_[column];
      const std::string& cell = cells_[column];
      if (name.exact && name.spelled_out && is_wanted(name.language, *wanted_)) return true;
      if (name.is_known() && name.exact && name.language.empty() && !is_text(contents_[column]) && cells_.size() > 2)
        return true;
      if (holds_numbers(column) && cells_.size() > 2 && !stands_for_no_value(cell) && !is_key(cell)) return true;
      if (cell.empty() && counts_rows(column)) return true;
    }
    const auto is_name = [&](size_t column) {
      return is_key(cells_[column]) ||
             (names_[column].is_known() && names_[column].exact && names_[column].language.empty());
    };
    return stands_out() && std::ranges::any_of(texts_, is_name);
  }

  /// A title above an empty row is narrower than the table, lacks its stops, or has a date in only one cell.
  bool is_unlike_a_pair() const {
    const auto has_digits = [](const std::string& cell) {
      return cell.find_first_of("0123456789") != std::string::npos;
    };
    if (cells_.size() < usual_width(below_)) return true;
    if (has_values_ || has_numbers_over_numbers() || texts_.size() < 2) return false;
    const std::string& first = cells_[texts_[0]];
    const std::string& second = cells_[texts_[1]];
    return first.empty() || second.empty() || has_digits(first) != has_digits(second) ||
           (first != second && !(ends_in_stop(first) && ends_in_stop(second)) &&
            rows_below(ends_in_stop) == below_.size());
  }

  /// A row stands out if it has no sentence, and all the others have one.
  bool stands_out() const {
    return below_.size() >= fewest_to_compare && texts_.size() >= 2 && !has_sentences() && !has_values_ &&
           !has_numbers_over_numbers() && !is_own_translation() && rows_below(is_sentence) == below_.size();
  }

  bool has_sentences() const {
    return std::ranges::any_of(texts_, [&](size_t column) { return is_sentence(cells_[column]); });
  }

 private:
  bool has_different_names() const {
    for (size_t second = 1; second < names_.size(); ++second) {
      for (size_t first = 0; first < second; ++first) {
        if (name_different_things(names_[first], names_[second], *wanted_)) return true;
      }
    }
    return false;
  }

  // "No" and "No" name no two columns, and neither do "English" and "Inglés".
  bool is_own_translation() const {
    if (texts_.size() < 2) return false;
    const ColumnName& first = names_[texts_[0]];
    const ColumnName& second = names_[texts_[1]];
    return folded(cells_[texts_[0]]) == folded(cells_[texts_[1]]) ||
           (!first.language.empty() && language_closeness(first.language, second.language) > 0 &&
            first.exact == second.exact);
  }

  bool holds_numbers(size_t column) const {
    return below_.size() >= 2 && std::ranges::all_of(below_, [&](const NumberedRow& row) {
             const std::string cell = cell_at(row.cells, column);
             return (is_figure(cell) || is_key(cell)) && cell.find_first_of("0123456789") != std::string::npos;
           });
  }
  bool has_numbers_over_numbers() const {
    for (size_t column = 0; column < cells_.size(); ++column) {
      if (contents_[column] == Contents::figures && is_figure(cells_[column])) return true;
    }
    return false;
  }
  // A data frame's index has no name.
  bool counts_rows(size_t column) const {
    return below_.size() >= 2 && cell_at(below_[0].cells, column) == "0" && cell_at(below_[1].cells, column) == "1";
  }

  size_t rows_below(bool (*test)(const std::string&)) const {
    return std::ranges::count_if(below_, [&](const NumberedRow& row) {
      return std::ranges::any_of(texts_, [&](size_t column) { return test(cell_at(row.cells, column)); });
    });
  }

  const Languages* wanted_;
  Rows below_;
  std::vector<Contents> contents_;
  Row cells_;
  std::vector<ColumnName> names_;
  std::vector<size_t> texts_;
  bool has_values_ = false;
};

// Counts the rows above the table's first gap, if that is near the top. Where gaps go on, they only group the pairs.
size_t rows_above_gap(Rows rows) {
  size_t above = 0;
  for (size_t index = 0; index < rows.size(); ++index) {
    if (!has_gap_after(rows, index)) continue;
    if (index >= most_titles || 2 * index + 2 > rows.size()) return 0;
    if (above > 0 && index > above + 1) return 0;
    above = index + 1;
  }
  return above;
}

}  // namespace

TableTop find_table_top(Rows rows, const CorpusConfig& config, const Languages& wanted) {
  const size_t above_gap = rows_above_gap(rows);
  const size_t width = usual_width(rows);
  size_t titles = 0;
  bool doubtful = false;
  for (size_t index = 0; index < std::min(rows.size(), most_titles); ++index) {
    const Row& cells = rows[index].cells;
    const Columns named = named_columns(cells, config);
    const bool first = index == titles;
    if (named.complete() || (first && (named.source || named.target) && !is_plain_title(cells, width)))
      return {.skipped = index + 1, .header = true};
    if (std::ssize(cells) - std::ranges::count_if(cells, is_blank) < 2) {
      titles += first && index + 1 < rows.size() ? 1 : 0;
      continue;
    }
    if (!first && index + 1 == rows.size()) break;
    const TopRow row(rows, index, wanted);
    if (row.names_both_sides() || (first && cells.size() >= width && row.is_header())) {
      // A title may have words such as "Source" and "English" too.
      if (index + 1 == above_gap && !row.names_both_sides() && TopRow(rows, index + 1, wanted).names_both_sides())
        continue;
      return {.skipped = index + 1, .header = true};
    }
    if (first && index + 1 < rows.size() &&
        (is_plain_title(cells, width) || (index < above_gap && row.is_unlike_a_pair()))) {
      ++titles;
    } else if (first) {
      const bool set_apart = index + 1 == above_gap && rows.size() - above_gap >= fewest_to_compare;
      doubtful = row.stands_out() || (set_apart && !row.has_sentences() && cell_at(cells, 0) != cell_at(cells, 1));
    }
    // Pairs of sentences are no titles, so a header below them belongs to another file that was joined on.
    if (index >= titles && index >= above_gap && std::ranges::count_if(cells, is_sentence) >= 2) break;
  }
  return {.skipped = titles, .doubtful = doubtful};
}

size_t usual_width(Rows rows) {
  std::vector<size_t> widths;
  for (const NumberedRow& row : rows) {
    if (row.cells.size() > 1) widths.push_back(row.cells.size());
  }
  std::ranges::sort(widths);
  return widths.empty() ? 2 : widths[(widths.size() - 1) / 2];
}

}  // namespace heed
