#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "io/text_stream.hpp"
#include "text/words.hpp"

namespace heed {

/// A start tag, which is valid only during the call that is given it.
struct XmlTag {
  std::string_view name;
  /// Names and values alternate, up to a null pointer.
  const char* const* attributes;
  int64_t line;

  /// Returns "" if the tag has no such attribute.
  std::string attribute(std::string_view wanted) const;
};

/// Receives a document's elements and text in order. The root's depth is 1. Any of these calls may throw.
class XmlHandler {
 public:
  virtual ~XmlHandler() = default;
  virtual void open(const XmlTag& tag, int depth) = 0;
  virtual void close(std::string_view element, int depth) = 0;
  /// One stretch of text may come in several calls.
  virtual void add_text(std::string_view text) = 0;
  /// Before each of those calls, this is told the bytes that cause it. The end of an empty element has none.
  virtual void locate(Stretch /*bytes*/) {}
};

/// Returns the name of the element with which `head` begins, after any declarations and comments, or "".
std::string_view first_element(std::string_view head);

/// Makes `stream` take the encoding that its XML declaration names.
void assume_xml_encoding(TextStream& stream);

/// Streams a document through `handler`, in the encoding that it declares. No external entity or DTD is ever loaded.
/// A fault throws InputError with the file's name and the line.
void parse_xml(TextStream& stream, XmlHandler& handler);

/// Parses UTF-8 in the same way, and mends nothing, so that the places which the handler is told are those of `text`.
void parse_xml(std::string_view text, const std::string& name, XmlHandler& handler, int deepest);

}  // namespace heed
