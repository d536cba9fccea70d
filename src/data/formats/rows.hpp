#pragma once

#include <deque>
#include <optional>
#include <string>

#include "data/formats/columns.hpp"
#include "io/lines.hpp"

namespace heed {

/// The rows of a TSV or CSV file. Finds the separator and the use of quotes from the first lines.
class RowReader {
 public:
  /// `format` is tsv, csv, or empty if unknown.
  RowReader(std::unique_ptr<TextStream> stream, std::string_view format);

  /// Skips blank lines. False at the end.
  bool next(Row& row);

  /// Where the last row started.
  int64_t line_number() const { return row_line_; }
  const std::string& name() const { return lines_.name(); }
  std::string_view separator() const { return separator_; }
  /// Whether the separator is common in sentences, which must then be quoted as RFC 4180 says.
  bool is_csv() const { return separator_ == "," || separator_ == ";"; }

 private:
  struct Record {
    Row fields;
    size_t lines = 1;
    int quoted = 0;
    /// Quoted fields that hold a doubled quote, a separator or a line break, and so could not do without.
    int escaped = 0;
    int bare_quotes = 0;
  };
  struct Fit {
    size_t width = 0;
    double regular = 0;
    double prose = 0;
    bool header = false;
  };

  bool have_line(size_t index);
  Row split(std::string_view line) const;
  bool read_quoted(size_t& line, size_t& position, std::string& field, bool& escaped);
  std::optional<Record> parse_quoted(size_t first);
  bool is_really_quoted(const Record& record, size_t first);
  Fit fit();
  void choose_separator(std::string_view format);
  void detect_quoting();

  LineReader lines_;
  std::deque<std::string> ahead_;
  size_t sample_lines_ = 0;
  int64_t row_line_ = 0;
  std::string separator_;
  size_t width_ = 2;
  bool quoting_ = false;
};

}  // namespace heed
