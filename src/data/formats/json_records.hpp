#pragma once

#include <string>

#include "io/lines.hpp"

namespace heed {

/// The text of each record of a JSON Lines file; or of a JSON array of records; or of indented records in a row.
class JsonRecords {
 public:
  explicit JsonRecords(std::unique_ptr<TextStream> stream);

  bool next(std::string& record);

  /// Where the last record started.
  int64_t line_number() const { return record_line_; }
  std::string place() const;

 private:
  enum class Form { lines, array, indented };

  static Form form_of(std::string_view head);
  bool next_line();
  bool skip_to_record();
  void take_balanced(std::string& record);

  Form form_;
  LineReader lines_;
  std::string line_;
  size_t position_ = 0;
  bool in_array_ = false;
  int64_t record_line_ = 0;
};

}  // namespace heed
