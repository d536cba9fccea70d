#pragma once

#include <deque>
#include <optional>
#include <string>

#include "data/formats/columns.hpp"
#include "io/lines.hpp"

namespace heed {

/// Reads the rows of a TSV or CSV file, once its first lines have shown the separator and the use of quotes.
class RowReader {
 public:
  /// `format` is tsv, csv, or empty if unknown.
  RowReader(std::unique_ptr<TextStream> stream, std::string_view format);

  /// Skips rows with no text. Returns false at the end.
  bool next(NumberedRow& row);

  const std::string& name() const { return lines_.name(); }
  std::string_view separator() const { return separator_; }
  /// CSV's separators are common in sentences, which must then be quoted as RFC 4180 says.
  bool is_csv() const { return separator_ == "," || separator_ == ";"; }

 private:
  struct Record {
    Row fields;
    size_t lines = 1;
    int quoted = 0;
    /// These quoted fields hold a doubled quote, a separator or a line break, and so needed their quotes.
    int escaped = 0;
    int bare_quotes = 0;
  };
  struct Fit {
    size_t width = 0;
    double regular = 0;
    double prose = 0;
    bool header = false;
  };

  bool read_cells(Row& row);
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
