#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "data/formats/test_set.hpp"
#include "io/lines.hpp"

namespace heed {

/// Reads a file of sentences as LineReader does, but gives a test set's segments without their markup, and passes over
/// the tags among IWSLT's talks. It waits for a pipe only once it is asked to read.
class SentenceReader {
 public:
  /// `role` and `language` choose among the sides of a test set, as in take_side().
  SentenceReader(const Path& path, const std::string& encoding, TextRole role, std::string language = {});
  SentenceReader(std::unique_ptr<TextStream> stream, TextRole role, std::string language = {});

  /// Makes those readers that have test sets give their segments in one order, which is the source's, or else the
  /// reference's. Call it before reading. With `notices`, it logs what it leaves out.
  static void match(std::span<SentenceReader* const> readers, bool notices = true);

  /// Of several references or systems, this gives the first.
  bool next(std::string& sentence);
  bool ready();

  /// Numbers the sentence that next() gave last, from 1. For plain text that is its line.
  int64_t line_number() const { return given_; }
  const std::string& name() const { return lines_.name(); }
  std::optional<double> progress() const;

  /// Returns null unless the file is a test set. It may wait for the first line.
  const TestSetSide* test_set();

 private:
  void start();
  void hold_line();

  LineReader lines_;
  TextRole role_;
  std::string language_;
  std::optional<Markup> markup_;
  /// These lines have been read ahead, and not yet given.
  std::deque<std::string> held_;
  bool ended_ = false;
  bool notices_ = true;
  std::optional<TestSetSide> side_;
  int64_t given_ = 0;
};

struct SentenceFile {
  Path path;
  TextRole role;
};

/// Reads files that belong together, with the segments of test sets in one order. Each file gives one version, or one
/// for each reference or system that it holds. Plain lines are only decoded and split, and may differ in number.
std::vector<std::vector<TextVersion>> read_versions(std::span<const SentenceFile> files, const std::string& encoding);

}  // namespace heed
