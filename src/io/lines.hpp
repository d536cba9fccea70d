#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/os/files.hpp"

namespace heed {

/// A longer line, field or segment is refused.
constexpr size_t longest_line = size_t{64} << 20U;

class TextStream;

/// The lines of a file, a FIFO or standard input (the path "-"), as valid UTF-8, however they were saved: gzipped, with
/// a byte-order mark, as UTF-16 or UTF-32, with CRLF or with CR alone. Faults throw InputError with the file and line.
class LineReader {
 public:
  /// `encoding` is a name that iconv knows. Empty: UTF-8, or what the first bytes show.
  explicit LineReader(const Path& path, const std::string& encoding = {});
  explicit LineReader(std::unique_ptr<TextStream> stream);
  ~LineReader();
  LineReader(const LineReader&) = delete;
  LineReader& operator=(const LineReader&) = delete;

  /// The next line without its line end, and otherwise untouched; see clean_text. False at the end of the input.
  bool next(std::string& line);
  /// Whether next() would return, with a line or at the end, without waiting for a writer. Never waits itself.
  bool ready();

  /// Of the line that next() gave last, from 1.
  int64_t line_number() const { return line_number_; }
  /// The path, or "standard input".
  const std::string& name() const;
  /// The share of the file's bytes behind the lines given so far. None for a pipe or a terminal.
  std::optional<double> progress() const;

 private:
  bool find_line_end();
  void choose_line_end();
  void read_more();

  std::unique_ptr<TextStream> stream_;
  std::string text_;
  size_t begin_ = 0;
  size_t searched_ = 0;
  char line_end_ = 0;
  bool ended_ = false;
  int64_t line_number_ = 0;
  int64_t bytes_given_ = 0;
};

/// Every line, only decoded and split, as a file to score needs. A last line that is empty but ended counts.
std::vector<std::string> read_lines(const Path& path, const std::string& encoding = {});

/// A whole small file, such as a config, decoded. Its line ends become LF.
std::string read_text(const Path& path, const std::string& encoding = {});

}  // namespace heed
