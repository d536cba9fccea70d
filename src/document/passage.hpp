#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "text/words.hpp"
#include "translate/memory.hpp"

namespace heed {

enum class InlineKind : uint8_t {
  text,
  /// These two enclose words, and move with them. One without a partner counts as a mark.
  opening,
  closing,
  /// It stands for a word, as a piece of code does.
  word,
  /// It is no part of the sentence, as a picture or a bookmark is not. Marks keep their order.
  mark,
  /// It is a word if it stands apart like one, and otherwise a mark.
  placeholder,
  /// It is a short superscript or subscript. It makes a word with a number or a symbol, and is otherwise a mark.
  script,
  /// It ends the sentence, unless the next letter is a small one.
  line_break
};

/// An inline is a stretch of plain text, or a piece of markup within text.
struct Inline {
  InlineKind kind = InlineKind::text;
  /// Markup may use this as its format likes.
  std::string text;
  /// This is where markup stands in the document.
  Stretch markup;
  /// A row of links, such as a menu, is translated link by link.
  bool opens_link = false;
};

using Inlines = std::vector<Inline>;

/// Appends text, and joins it to any that comes last.
void add_text(Inlines& inlines, std::string_view text);
/// Does the same, with one space for each run of white space.
void add_flowing_text(Inlines& inlines, std::string_view text);
/// Joins the text, and leaves out the markup.
std::string plain_text(const Inlines& inlines);
/// Tells whether raised or lowered text is a sign, such as "2", "[12]" or "th", and not words to translate.
bool is_script(std::string_view text);

/// A passage is a paragraph, a cell, a message or any other text of a document that is translated by itself.
struct Passage {
  Inlines source;
  /// This counts from 1.
  int64_t line = 0;

  /// If this is empty, the source stands. Otherwise it has each piece of the source's markup once, and pairs nest.
  Inlines translation;
  std::vector<std::string> warnings;
  std::vector<MemoryMatch> matches;

  bool is_changed() const { return !translation.empty(); }
  const Inlines& result() const { return is_changed() ? translation : source; }
  /// Drops a translation that would damage the document. `fault` says what it would have done.
  void keep_source(std::string_view fault);
};

/// Passages stay where they are as more are added, so a format may point to its own.
using Passages = std::deque<Passage>;

}  // namespace heed
