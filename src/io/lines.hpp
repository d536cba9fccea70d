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

/// Reads the lines of a file, a FIFO or standard input (the path "-") as valid UTF-8, however they were saved: packed,
/// with a byte-order mark, as UTF-16 or UTF-32, with CRLF or with CR alone. Faults throw InputError with the file and
/// line.
class LineReader {
 public:
  /// `encoding` is a name that iconv knows. If it is empty, the first bytes decide, and UTF-8 is the default.
  explicit LineReader(const Path& path, const std::string& encoding = {});
  explicit LineReader(std::unique_ptr<TextStream> stream);
  ~LineReader();
  LineReader(const LineReader&) = delete;
  LineReader& operator=(const LineReader&) = delete;

  /// Gives the next line without its line end, and otherwise untouched; see clean_text. Returns false at the end.
  bool next(std::string& line);
  /// Tells whether next() would return without waiting for a writer. It never waits itself.
  bool ready();

  /// Numbers the line that next() gave last, from 1.
  int64_t line_number() const { return line_number_; }
  /// Returns the path, or "standard input".
  const std::string& name() const;
  /// Returns the share of the file's bytes behind the lines given so far. A pipe or a terminal has none.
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

/// The lines are only decoded and split, as a file to score needs. A last line that is empty but ended counts.
std::vector<std::string> read_lines(const Path& path, const std::string& encoding = {});

/// Reads and decodes a small file, such as a config. Its line ends become LF.
std::string read_text(const Path& path, const std::string& encoding = {});

}  // namespace heed
