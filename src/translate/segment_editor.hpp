#pragma once

#include <span>
#include <string>
#include <string_view>

#include "translate/glossary.hpp"
#include "translate/routes.hpp"

namespace heed {

/// Turns real text into the plain sentence that a model knows, and notes in the segment how to undo that.
class SegmentEditor {
 public:
  /// All must outlive this. The segment has its place in `line`.
  SegmentEditor(Segment& segment, std::string_view line, const Route& route);

  /// Fills the segment with its text as it stands in a cleaned line.
  void read_verbatim();
  /// Fills the segment. `spans` are those within it. `glossary` may be null.
  void read(std::span<const Span> spans, const Glossary* glossary);
  /// Gives stand-ins to the numbers that hold these bytes of the segment's text, which rise.
  void hold_numbers(std::span<const size_t> places);

 private:
  void add_text(Stretch stretch);
  void add_span(const Span& span, size_t gap_begin);
  void append(std::string_view text, size_t origin);
  void recase();
  /// Returns false if too little is left to translate.
  bool hold_unknown();
  void add_terms(const Glossary& glossary);
  void encode();
  void copy();

  std::string take_stand_in(bool is_number);
  void hold(Stretch stretch, std::string text, SpanKind kind);
  void replace(Stretch stretch, std::string_view text);
  bool has_stand_in(Stretch stretch) const;

  Segment& segment_;
  std::string_view line_;
  const Route& route_;
  bool space_due_ = false;
  bool has_words_ = false;
};

}  // namespace heed
