#include "data/formats/rows.hpp"

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "data/formats/column_names.hpp"
#include "io/text_stream.hpp"
#include "text/clean.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

constexpr size_t most_lines_in_a_field = 1000;
constexpr size_t most_fields = 10'000;

bool is_header_cell(const std::string& cell) {
  const ColumnName name = read_column_name(cell, {});
  return name.exact && (name.side != Side::none || !name.language.empty());
}

}  // namespace

RowReader::RowReader(std::unique_ptr<TextStream> stream, std::string_view format) : lines_(std::move(stream)) {
  constexpr size_t most_lines = 500;
  constexpr size_t most_bytes = size_t{1} << 20U;
  for (size_t bytes = 0; sample_lines_ < most_lines && bytes < most_bytes && have_line(sample_lines_);) {
    bytes += ahead_[sample_lines_++].size();
  }
  choose_separator(format);
  if (!is_csv()) detect_quoting();
}

bool RowReader::next(NumberedRow& row) {
  while (read_cells(row.cells)) {
    row.line = row_line_;
    if (!std::ranges::all_of(row.cells, is_blank)) return true;
  }
  return false;
}

bool RowReader::read_cells(Row& row) {
  while (have_line(0) && is_blank(ahead_.front())) ahead_.pop_front();
  if (ahead_.empty()) return false;
  row_line_ = lines_.line_number() + 1 - static_cast<int64_t>(ahead_.size());

  const std::string& line = ahead_.front();
  const bool has_quote = line.find('"') != std::string::npos;
  std::optional<Record> record = has_quote ? parse_quoted(0) : std::nullopt;
  if (record && (is_csv() || is_really_quoted(*record, 0))) {
    row = std::move(record->fields);
    ahead_.erase(ahead_.begin(), ahead_.begin() + static_cast<ptrdiff_t>(record->lines));
    return true;
  }
  row = split(line);
  const auto has_odd_quotes = [](const std::string& field) { return std::ranges::count(field, '"') % 2 == 1; };
  if (has_quote && is_csv() && (row.size() > width_ || std::ranges::any_of(row, has_odd_quotes))) {
    refuse(
        "{}, line {}: a quoted field is not closed, or has text after its closing quote; inside quotes, write \"\" "
        "for each \"",
        name(), row_line_);
  }
  ahead_.pop_front();
  return true;
}

bool RowReader::have_line(size_t index) {
  for (std::string line; ahead_.size() <= index && lines_.next(line);) ahead_.push_back(line);
  return index < ahead_.size();
}

Row RowReader::split(std::string_view line) const {
  Row fields;
  for (size_t end = line.find(separator_); end != std::string_view::npos && fields.size() < most_fields;
       end = line.find(separator_)) {
    fields.emplace_back(line.substr(0, end));
    line.remove_prefix(end + separator_.size());
  }
  fields.emplace_back(line);
  return fields;
}

// Reads from just after an opening quote to just after the closing one, which may be lines later. Returns false if
// there is none.
bool RowReader::read_quoted(size_t& line, size_t& position, std::string& field, bool& escaped) {
  for (const size_t last = line + most_lines_in_a_field; field.size() <= longest_line;) {
    const std::string& text = ahead_[line];
    const size_t quote = text.find('"', position);
    field.append(text, position, quote - position);
    if (quote == std::string::npos) {
      if (line == last || !have_line(++line)) return false;
      field += '\n';
      position = 0;
    } else if (text[quote + 1] == '"') {
      field += '"';
      position = quote + 2;
    } else {
      position = quote + 1;
      escaped = escaped || field.find(separator_) != std::string::npos;
      return true;
    }
    escaped = true;
  }
  return false;
}

// Returns nothing if the quotes of the record at line `first` break RFC 4180. Spaces around them are let pass.
std::optional<RowReader::Record> RowReader::parse_quoted(size_t first) {
  Record record;
  size_t line = first;
  const auto skip_spaces = [&](size_t from) {
    return std::min(ahead_[line].find_first_not_of(' ', from), ahead_[line].size());
  };
  for (size_t position = 0; record.fields.size() < most_fields; position += separator_.size()) {
    std::string& field = record.fields.emplace_back();
    if (const size_t start = skip_spaces(position); ahead_[line][start] == '"') {
      bool escaped = false;
      position = start + 1;
      if (!read_quoted(line, position, field, escaped)) return std::nullopt;
      position = skip_spaces(position);
      ++record.quoted;
      record.escaped += escaped ? 1 : 0;
    } else {
      field = ahead_[line].substr(position, ahead_[line].find(separator_, position) - position);
      position += field.size();
      record.bare_quotes += field.find('"') != std::string::npos ? 1 : 0;
    }
    record.lines = line + 1 - first;
    if (position == ahead_[line].size()) return record;
    if (ahead_[line].compare(position, separator_.size(), separator_) != 0) break;
  }
  return std::nullopt;
}

// In TSV a quote is mostly just text. It is syntax where only that reading gives a row of the usual width.
bool RowReader::is_really_quoted(const Record& record, size_t first) {
  bool whole_lines = true;
  for (size_t line = first; line < first + record.lines; ++line) {
    whole_lines = whole_lines && split(ahead_[line]).size() >= width_;
  }
  if (record.lines > 1) return record.fields.size() == width_ && !whole_lines;
  const bool same_width = record.fields.size() == split(ahead_[first]).size();
  return (same_width || record.fields.size() == width_) && (quoting_ || record.escaped > 0);
}

// Measures how well the current separator divides the sample.
RowReader::Fit RowReader::fit() {
  constexpr size_t header_lines = 10;
  Fit result;
  std::map<size_t, int> rows_by_width;
  int rows = 0;
  int gaps = 0;
  int spaced_gaps = 0;
  for (size_t line = 0; line < sample_lines_; ++line) {
    if (is_blank(ahead_[line])) continue;
    const std::optional<Record> record = parse_quoted(line);
    const bool quoted = record && (is_csv() || is_really_quoted(*record, line));
    const Row fields = quoted ? record->fields : split(ahead_[line]);
    result.header = result.header || (line < header_lines && std::ranges::count_if(fields, is_header_cell) >= 2);
    line += quoted ? record->lines - 1 : 0;
    // Title lines come first, and do not count against any separator.
    rows += fields.size() > 1 || rows > 0 || line >= header_lines ? 1 : 0;
    if (fields.size() > 1 && (record || !is_csv())) ++rows_by_width[fields.size()];
    for (size_t column = 1; column < fields.size(); ++column, ++gaps)
      spaced_gaps += fields[column].starts_with(' ') ? 1 : 0;
  }
  int most = 0;
  int divided = 0;
  for (const auto& [width, count] : rows_by_width) {
    if (count > most) result.width = width;
    most = std::max(most, count);
    divided += count;
  }
  result.regular = static_cast<double>(is_csv() ? most : divided) / std::max(rows, 1);
  result.prose = is_csv() ? static_cast<double>(spaced_gaps) / std::max(gaps, 1) : 0;
  return result;
}

void RowReader::choose_separator(std::string_view format) {
  std::vector<std::string> candidates{"\t", "|||", ",", ";", "|"};
  if (!ahead_.empty() && ahead_[0].size() == 5 && ahead_[0].starts_with("sep=")) {  // Excel writes this notice.
    candidates = {ahead_[0].substr(4)};
    ahead_[0].clear();
  }
  std::string best;
  size_t best_width = 0;
  double best_score = 0;
  bool tied = false;
  for (const std::string& candidate : candidates) {
    separator_ = candidate;
    const Fit found = fit();
    // A comma with a space after it is likelier punctuation; a tab in most lines hardly ever is.
    const bool named = format == "csv" ? is_csv() : candidate == "\t";
    const bool plausible = named ? found.regular >= 0.3 : found.regular >= 0.7 && (found.prose < 0.9 || found.header);
    const double score = found.regular - 0.5 * found.prose + (found.header ? 1 : 0) +
                         (candidate == "\t" && found.regular >= 0.7 ? 0.4 : 0);
    if (!plausible || (!best.empty() && score < best_score)) continue;
    tied = best == "," && candidate == ";" && score == best_score;
    if (!best.empty() && score == best_score) continue;
    best = candidate;
    best_width = found.width;
    best_score = score;
  }
  if (tied)
    refuse("{}, line 1: both commas and semicolons divide its lines; start it with a header such as source;target",
           name());
  if (best.empty() && !std::ranges::all_of(ahead_, is_blank)) {
    refuse(
        "{}, line 1 on: no tab, comma or semicolon divides its lines into columns. If it holds one language, give "
        "{{\"source\": FILE, \"target\": FILE}}; if it has another format, set `format`",
        name());
  }
  separator_ = best.empty() ? "\t" : best;
  width_ = best_width;
}

// A writer that quotes leaves no bare quote, and shows its hand by an escape, or by quoting every field or comma.
void RowReader::detect_quoting() {
  size_t fields = 0;
  Record total;
  bool quotes_follow_commas = true;
  for (size_t line = 0; line < sample_lines_; ++line) {
    if (is_blank(ahead_[line])) continue;
    const std::optional<Record> record = parse_quoted(line);
    if (!record || record->bare_quotes > 0 || (record->lines > 1 && !is_really_quoted(*record, line))) return;
    if (record->fields.size() < 2) continue;
    const auto has_comma = [](const std::string& field) { return field.find(',') != std::string::npos; };
    const auto has_letters = [](const std::string& field) {
      return field.find_first_not_of("0123456789.-") != std::string::npos;
    };
    quotes_follow_commas = quotes_follow_commas && std::ranges::count_if(record->fields, has_comma) == record->quoted;
    fields += std::ranges::count_if(record->fields, has_letters);
    total.quoted += record->quoted;
    total.escaped += record->escaped;
    line += record->lines - 1;
  }
  quoting_ =
      total.escaped > 0 || static_cast<size_t>(total.quoted) >= fields || (quotes_follow_commas && total.quoted > 2);
}

}  // namespace heed
