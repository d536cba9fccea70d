#pragma once

#include <string>
#include <string_view>

#include "data/formats/xml_parser.hpp"

namespace heed {

/// Gathers the text of a TMX or XLIFF segment, without its inline elements and the formatting codes that they hold.
/// It is given what lies inside the segment, with each element's name free of any prefix.
class InlineText {
 public:
  void open(std::string_view element, const XmlTag& tag, int depth);
  void close(int depth);
  /// Refuses a segment that grows too long, at the place that `file` and `line` give.
  void add(std::string_view text, const std::string& file, int64_t line);

  const std::string& text() const { return text_; }

 private:
  std::string text_;
  int hidden_depth_ = 0;
  bool after_placeholder_ = false;
};

}  // namespace heed
