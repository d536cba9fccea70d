#include "document/formats/xml_tree.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "data/formats/xml_parser.hpp"
#include "text/character_references.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

class TreeBuilder final : public XmlHandler {
 public:
  explicit TreeBuilder(const Source& source) : source_(source) {}

  XmlNode take_root() { return std::move(open_[0].children.at(0)); }

  void locate(Stretch bytes) override { bytes_ = bytes; }

  void open(const XmlTag& tag, int /*depth*/) override {
    const std::string_view own = bytes_.of(source_.text);
    if (!own.starts_with('<')) source_.refuse_at(bytes_.begin, "an entity holds elements; put them in its place");
    open_.push_back({own, own.substr(1, tag.name.size()), {}, bytes_, {bytes_.end, bytes_.end}});
  }

  void close(std::string_view /*element*/, int /*depth*/) override {
    XmlNode node = std::move(open_.back());
    open_.pop_back();
    if (!node.tag.ends_with("/>")) {
      node.inner.end = bytes_.begin;
      node.outer.end = bytes_.end;
    }
    node.children.shrink_to_fit();
    open_.back().children.push_back(std::move(node));
  }

  void add_text(std::string_view text) override {
    std::vector<XmlNode>& siblings = open_.back().children;
    if (siblings.empty() || !siblings.back().is_text()) siblings.push_back({.outer = bytes_});
    siblings.back().text += text;
    siblings.back().outer.end = bytes_.end;
  }

 private:
  const Source& source_;
  Stretch bytes_;
  std::vector<XmlNode> open_{1};
};

/// Finds an attribute's value between its quotes, in a tag that is known to be well-formed.
std::optional<Stretch> find_attribute(const XmlNode& element, std::string_view wanted) {
  const std::string_view tag = element.tag;
  for (size_t at = 1 + element.name.size(), equals = 0; (equals = tag.find('=', at)) != std::string_view::npos;) {
    const size_t quote = tag.find_first_of("\"'", equals);
    const size_t end = tag.find(tag[quote], quote + 1);
    if (trim(tag.substr(at, equals - at)) == wanted) return Stretch{quote + 1, end};
    at = end + 1;
  }
  return std::nullopt;
}

}  // namespace

const XmlNode* XmlNode::child(std::string_view local) const {
  const auto found = std::ranges::find_if(
      children, [&](const XmlNode& node) { return node.local_name() == local && node.prefix() == prefix(); });
  return found == children.end() ? nullptr : &*found;
}

std::string XmlNode::attribute(std::string_view wanted) const {
  const std::optional<Stretch> value = find_attribute(*this, wanted);
  return value ? unescaped(value->of(tag)) : "";
}

void XmlNode::set_attribute(std::string_view wanted, std::string_view value, Edits& edits) const {
  if (const std::optional<Stretch> old = find_attribute(*this, wanted)) {
    edits.replace({outer.begin + old->begin, outer.begin + old->end}, xml_escaped(value, true));
  } else {
    edits.insert(inner.begin - (tag.ends_with("/>") ? 2 : 1),
                 fmt::format(" {}=\"{}\"", wanted, xml_escaped(value, true)));
  }
}

XmlNode parse_xml_tree(const Source& source) {
  // XML forbids blank lines before the declaration, yet real files have them. The parser needs no declaration.
  std::string mended;
  if (const size_t start = source.text.find_first_not_of(" \t\r\n");
      start > 0 && trim(source.text).starts_with("<?xml ")) {
    mended = source.text;
    mended[start + 2] = 'y';
  }
  TreeBuilder builder(source);
  parse_xml(mended.empty() ? source.text : mended, source.name, builder, deepest_document);
  return builder.take_root();
}

std::string xml_escaped(std::string_view text, bool is_attribute) {
  std::string result;
  for (size_t begin = 0, end = 0; begin < text.size(); begin = end) {
    const char32_t character = next_character(text, end);
    if (character == '&' || character == '<' || character == '>') {
      result += character == '&' ? "&amp;" : character == '<' ? "&lt;" : "&gt;";
    } else if (character == '\r' || (is_attribute && (character == '"' || character == '\''))) {
      result += fmt::format("&#{};", static_cast<int>(character));
    } else {
      const bool is_forbidden =
          (character < ' ' && character != '\t' && character != '\n') || character == 0xFFFE || character == 0xFFFF;
      result += is_forbidden ? " " : text.substr(begin, end - begin);
    }
  }
  return result;
}

}  // namespace heed
