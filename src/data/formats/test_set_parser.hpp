#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// This reads the markup of the test sets of WMT, NIST and IWSLT. Expat cannot stand in, because most of them are not
// well-formed: they have bare ampersands and angle brackets, unquoted attributes, and tags in either case.
namespace heed {

/// A test set is held in memory, and may take no more than this, as a file or as segments.
constexpr size_t largest_test_set = size_t{256} << 20U;

/// Refuses the test set `name` if `bytes` are too many.
void check_test_set_size(size_t bytes, const std::string& name);

enum class Markup {
  none,
  /// The sentences are in <seg> elements.
  segments,
  /// The sentences are plain lines, among lines that describe each talk, as in IWSLT's train.tags files.
  talks,
};

/// Tells from a file's first lines how it is marked up. Text that only has inline tags has no markup.
Markup markup_of(std::string_view head);

/// Tells whether a line among talks is no sentence, but a tag such as <url> or <title>.
bool describes_a_talk(std::string_view line);

enum class TextRole { source, reference, hypothesis };

struct MarkedSegment {
  TextRole role = TextRole::source;
  std::string language;
  /// This tells a file's several references, or systems, apart.
  std::string author;
  std::string document;
  std::string id;
  /// It is one line, with its entities resolved.
  std::string text;
  int64_t line = 0;
};

struct MarkedFile {
  std::string name;
  /// WMT's newer files, whose root is <dataset>, are meant to hold all sides together.
  bool is_dataset = false;
  std::vector<MarkedSegment> segments;
};

/// A fault throws InputError with the file's name and the line.
MarkedFile parse_test_set(std::string_view text, const std::string& name);

}  // namespace heed
