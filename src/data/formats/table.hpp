#pragma once

#include <optional>
#include <string>
#include <vector>

#include "data/formats/row_languages.hpp"
#include "data/formats/table_layout.hpp"

namespace heed {

/// Turns the rows of a table into pairs. It holds the first rows back, until they have shown the table's layout.
class TablePairs {
 public:
  /// `file` and `sink` must outlive this. `csv_separator` is empty unless a stray one may have split a sentence.
  TablePairs(const PairFile& file, std::string name, const PairSink& sink, std::string csv_separator = {});

  /// Takes the next row that has any text.
  void add(NumberedRow row);
  void finish();

 private:
  /// Counts rows that are wider or narrower than the rest, so that they are reported together.
  struct OddRows {
    int64_t count = 0;
    int64_t first_line = 0;

    void add(int64_t line) { first_line = count++ == 0 ? line : first_line; }
    void report(const std::string& name, std::string_view what) const;
  };

  void start();
  void take(NumberedRow& row);

  const PairFile* file_;
  std::string name_;
  const PairSink* sink_;
  std::string csv_separator_;
  std::vector<NumberedRow> first_rows_;
  Layout layout_;
  /// This is set once the layout is known.
  std::optional<RowLanguages> languages_;
  OddRows wide_;
  OddRows narrow_;
};

}  // namespace heed
