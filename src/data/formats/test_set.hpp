#pragma once

#include <span>
#include <string>
#include <vector>

#include "data/formats/test_set_parser.hpp"
#include "io/lines.hpp"

namespace heed {

/// Holds one reference's or one system's sentences.
struct TextVersion {
  std::string author;
  std::vector<std::string> sentences;
};

/// Holds a test set's sources, its references, or its systems' translations.
struct TestSetSide {
  std::string file;
  /// This is what the file calls these sentences. A set may be used in reverse.
  TextRole role = TextRole::source;
  bool has_documents = false;
  /// Each names a sentence by its document and id, in words that suit a message.
  std::vector<std::string> keys;
  std::vector<int64_t> lines;
  /// There is at least one, and each has a sentence for each key.
  std::vector<TextVersion> versions;
  /// If the file has sources beside these references, as WMT's has, these are their keys. Some may have no reference.
  std::vector<std::string> source_keys;
};

/// Parses `head`, which holds the lines that have been read, together with the rest of `lines`.
MarkedFile read_marked_file(std::string head, LineReader& lines);

/// Takes the side that is in `language`, or else has `role`, or else is the only one. Refuses a side in another
/// language. An empty `language` allows any.
TestSetSide take_side(const MarkedFile& file, TextRole role, const std::string& language);

/// Puts all sides in the order of the first, and leaves out the sources that have no reference. Refuses sides that
/// differ in any other segment.
void match_sides(std::span<TestSetSide* const> sides, bool notices);

}  // namespace heed
