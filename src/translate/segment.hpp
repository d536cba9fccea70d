#pragma once

#include <optional>
#include <string>
#include <vector>

#include "search/constraints.hpp"
#include "text/spans.hpp"
#include "text/words.hpp"
#include "translate/memory.hpp"

namespace heed {

/// Some text that the model does not see, and that is put into its translation afterwards.
struct Held {
  std::string text;
  /// Opening and closing tags nest.
  SpanKind kind = SpanKind::word;
  /// It stood before this byte of the segment's text, and at this one of the line.
  size_t place = 0;
  size_t origin = 0;
  /// The model reads this in its place, if it is a word and there were stand-ins left.
  std::string stand_in;
  bool space_before = true;
  bool space_after = true;
  /// A letter or a digit came right after it.
  bool clings = false;
};

/// Says where a byte of a segment's text came from.
struct Origin {
  /// This is a byte of the same word in the line.
  size_t place = 0;
  /// The word was in capitals, which the model does not see.
  bool is_shouted = false;
};

/// A segment is what a model translates in one go: a line, a sentence, or a stretch of an over-long one.
struct Segment {
  Stretch in_line;
  /// The model reads this text. If there are no ids, it is already the result.
  std::string text;
  std::vector<int> ids;
  /// There is one for each byte of the text.
  std::vector<Origin> origins;
  /// These are in the order of their places.
  std::vector<Held> held;
  /// The output is to have each stand-in, and for each of these terms one of its translations.
  std::vector<std::vector<std::string>> terms;
  std::vector<Constraint> constraints;
  std::optional<MemoryMatch> match;
  std::string warning;

  bool is_ready() const { return ids.empty(); }
};

}  // namespace heed
