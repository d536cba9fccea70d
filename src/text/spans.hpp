#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace re2 {
class RE2;
}

namespace heed {

enum class SpanKind {
  /// It plays the part of a word, as a placeholder, a URL or a name does.
  word,
  /// It is such a word, and a program fills those of its kind in their order, as with "%s" and "{}".
  unnumbered,
  /// It is no part of the sentence, as an emoji, a row of dots or a tag with no partner is not.
  mark,
  opening_tag,
  closing_tag,
  /// It ends a sentence, unless the next letter is a small one. Only documents have these.
  line_break
};

constexpr bool is_word(SpanKind kind) { return kind == SpanKind::word || kind == SpanKind::unnumbered; }

/// Bounds a stretch of a line that is not language, in bytes.
struct Span {
  size_t begin = 0;
  size_t end = 0;
  SpanKind kind = SpanKind::word;
  /// An opening or closing tag has the index of the other here. Such pairs nest.
  int partner = -1;

  bool is_word() const { return heed::is_word(kind); }
};

/// Finds what must come through a translation unchanged, in time that is linear in the line. It is thread-safe.
class SpanFinder {
 public:
  /// A match of a user's pattern is sure to be found whole if it has at most this many bytes.
  static constexpr size_t longest_match = 1024;

  /// `patterns` are in RE2's syntax, and add to heed's own. Throws InputError for a bad one.
  explicit SpanFinder(std::span<const std::string> patterns = {});

  /// The spans are in order, and do not overlap. Entities are such as "&amp;".
  std::vector<Span> operator()(std::string_view line, bool finds_entities = true) const;

 private:
  std::vector<std::shared_ptr<const re2::RE2>> patterns_;
};

/// Counts the bytes of a line's indentation and of its list's bullet or number.
size_t bullet_size(std::string_view line);

}  // namespace heed
