#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "document/source.hpp"

namespace heed {

/// An element or a stretch of text, with its place in the source.
struct XmlNode {
  /// An element has its start tag here, and text has nothing.
  std::string_view tag;
  /// This includes any prefix.
  std::string_view name;
  std::string text;
  Stretch outer;
  /// This lies between the tags. That of an element such as <a/> is empty, and at its end.
  Stretch inner;
  std::vector<XmlNode> children;

  bool is_text() const { return tag.empty(); }
  std::string_view prefix() const { return name.substr(0, name.find(':') + 1); }
  std::string_view local_name() const { return name.substr(prefix().size()); }
  Stretch start_tag() const { return {outer.begin, inner.begin}; }
  Stretch end_tag() const { return {inner.end, outer.end}; }

  /// Returns the first child with this name and this element's prefix, or null.
  const XmlNode* child(std::string_view local) const;
  /// Returns "" if there is no such attribute.
  std::string attribute(std::string_view wanted) const;
  /// Changes or adds an attribute.
  void set_attribute(std::string_view wanted, std::string_view value, Edits& edits) const;
};

/// Returns the root element. The source must outlive it.
XmlNode parse_xml_tree(const Source& source);

/// Makes text fit for an element or an attribute. A character that XML forbids becomes a space.
std::string xml_escaped(std::string_view text, bool is_attribute = false);

}  // namespace heed
