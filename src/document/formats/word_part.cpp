#include "document/formats/word_part.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <span>

#include "text/unicode.hpp"

namespace heed {
namespace {

/// Passes over the properties with which a paragraph or a smart tag begins.
std::span<const XmlNode> after_properties(const XmlNode& parent) {
  std::span<const XmlNode> nodes = parent.children;
  while (!nodes.empty() && (nodes[0].is_text() || nodes[0].name.ends_with("Pr"))) nodes = nodes.subspan(1);
  return nodes;
}

bool is_east_asian(std::string_view tag) {
  const std::string_view code = tag.substr(0, tag.find('-'));
  return code == "zh" || code == "ja" || code == "ko";
}

}  // namespace

/// Reads a paragraph. Text in other properties than the usual ones goes between an opening and a closing, which hold
/// those properties as their text. Any other markup that has a text is a part of a run, and the text is that run's
/// properties.
class WordPart::Reader {
 public:
  explicit Reader(const WordPart& part) : part_(part) {}

  /// Reads the children of a paragraph or a link, and returns the usual properties of their text.
  std::string read(std::span<const XmlNode> nodes, Inlines& inlines) {
    std::vector<Piece> pieces;
    for (size_t index = 0; index < nodes.size(); ++index) {
      const XmlNode& node = nodes[index];
      if (node.is_text() || is(node, "proofErr")) continue;
      if (field_step(node) == "begin") {
        index += add_field(nodes.subspan(index), pieces) - 1;
      } else if (is(node, "r") && node.child("fldChar") == nullptr) {
        add_run(node, pieces);
      } else {
        add_other(node, pieces);
      }
    }
    const Piece* usual = usual_of(pieces);
    const Piece* open = nullptr;
    for (const Piece& piece : pieces) {
      // A space looks the same in any type.
      const bool fits =
          !piece.text.empty() && (piece.text == " " || piece.look == (open != nullptr ? open : usual)->look);
      if (!fits && std::exchange(open, nullptr) != nullptr) inlines.push_back({InlineKind::closing});
      if (!fits && !piece.text.empty() && piece.look != usual->look) {
        open = &piece;
        inlines.push_back({InlineKind::opening, piece.properties});
      }
      add_text(inlines, piece.text);
      inlines.insert(inlines.end(), piece.inlines.begin(), piece.inlines.end());
    }
    if (open != nullptr) inlines.push_back({InlineKind::closing});
    return usual != nullptr ? usual->properties : "";
  }

 private:
  /// A piece is text, or else some inlines.
  struct Piece {
    std::string text;
    std::string properties;
    /// These are the properties without those that Word sets by itself from word to word.
    std::string look;
    Inlines inlines;
  };

  /// The usual look is the one that the text comes back to most often, or else the plainest.
  static const Piece* usual_of(const std::vector<Piece>& pieces) {
    std::map<std::string_view, int> returns;
    const auto rank = [&](const Piece* piece) { return std::pair(returns[piece->look], -std::ssize(piece->look)); };
    const Piece* usual = nullptr;
    const Piece* last = nullptr;
    for (const Piece& piece : pieces) {
      if (piece.text.empty()) continue;
      if (piece.text != " " && (last == nullptr || last->look != piece.look)) ++returns[(last = &piece)->look];
      if (usual == nullptr || rank(&piece) > rank(usual)) usual = &piece;
    }
    return usual;
  }

  bool is(const XmlNode& node, std::string_view local) const {
    return node.local_name() == local && node.prefix() == part_.prefix_;
  }
  std::string_view source_of(const XmlNode& node) const { return node.outer.of(part_.source_.text); }

  std::string field_step(const XmlNode& node) const {
    const XmlNode* step = is(node, "r") ? node.child("fldChar") : nullptr;
    return step == nullptr ? "" : step->attribute(part_.prefix_ + "fldCharType");
  }

  bool shows_text(const XmlNode& node) const {
    return is(node, "t") || std::ranges::any_of(node.children, [&](const XmlNode& child) { return shows_text(child); });
  }

  void add_pair(Stretch opening, std::span<const XmlNode> within, Stretch closing, bool is_link,
                std::vector<Piece>& pieces) {
    Inlines& inlines = pieces.emplace_back().inlines;
    inlines.push_back({InlineKind::opening, {}, opening, is_link});
    const std::string properties = read(within, inlines);
    inlines[0].text = properties;
    inlines.push_back({InlineKind::closing, {}, closing});
  }

  /// A field is some runs of instructions, and then those of its result, which Word writes anew unless it is a link.
  /// Returns how many nodes were taken.
  size_t add_field(std::span<const XmlNode> nodes, std::vector<Piece>& pieces) {
    if (++open_fields_ > deepest_document)
      part_.source_.refuse_at(nodes[0].outer.begin,
                              fmt::format("fields are nested more than {} deep", deepest_document));
    std::optional<size_t> separator;
    std::string instructions;
    bool has_text = false;
    int depth = 0;
    for (size_t index = 0; index < nodes.size(); ++index) {
      const std::string step = field_step(nodes[index]);
      depth += step == "begin" ? 1 : step == "end" ? -1 : 0;
      if (step == "separate" && depth == 1 && !separator) separator = index;
      const XmlNode* code = nodes[index].child("instrText");
      if (code != nullptr && !code->children.empty() && !separator) instructions += code->children[0].text;
      has_text = has_text || shows_text(nodes[index]);
      if (depth > 0) continue;
      if (separator && trim(instructions).starts_with("HYPERLINK")) {
        add_pair({nodes[0].outer.begin, nodes[*separator].outer.end},
                 nodes.subspan(*separator + 1, index - *separator - 1), nodes[index].outer, true, pieces);
      } else {
        pieces.push_back({.inlines = {{has_text ? InlineKind::word : InlineKind::mark,
                                       {},
                                       {nodes[0].outer.begin, nodes[index].outer.end}}}});
      }
      --open_fields_;
      return index + 1;
    }
    // A table of contents goes on in the next paragraph.
    pieces.push_back(
        {.inlines = {{InlineKind::mark, {}, {nodes[0].outer.begin, nodes[separator.value_or(0)].outer.end}}}});
    return separator.value_or(0) + 1;
  }

  void add_other(const XmlNode& node, std::vector<Piece>& pieces) {
    const XmlNode* holder = is(node, "sdt") ? node.child("sdtContent") : &node;
    const bool holds_runs = is(node, "hyperlink") || is(node, "ins") || is(node, "moveTo") || is(node, "smartTag") ||
                            is(node, "customXml") || is(node, "sdt") || is(node, "dir") || is(node, "bdo");
    if (holds_runs && holder != nullptr && shows_text(*holder)) {
      const std::span<const XmlNode> within = after_properties(*holder);
      if (!within.empty())
        return add_pair({node.outer.begin, within[0].outer.begin}, within, {holder->inner.end, node.outer.end},
                        is(node, "hyperlink"), pieces);
    }
    const bool is_word = is(node, "fldSimple") || node.local_name() == "oMath";
    pieces.push_back({.inlines = {{is_word ? InlineKind::word : InlineKind::mark, {}, node.outer}}});
  }

  /// The spelling checker must know the new language. The schema puts it before these few properties.
  Piece with_properties(const XmlNode* properties) const {
    const std::string& target = part_.source_.languages.target;
    const std::string& prefix = part_.prefix_;
    const char* slot = is_written_right_to_left(target) ? "bidi" : is_east_asian(target) ? "eastAsia" : "val";
    std::string language =
        target.empty() ? "" : fmt::format("<{0}lang {0}{1}=\"{2}\"/>", prefix, slot, xml_escaped(target, true));
    Piece piece;
    for (const XmlNode& node : properties != nullptr ? std::span(properties->children) : std::span<const XmlNode>()) {
      if (node.is_text() || (is(node, "lang") && !target.empty())) continue;
      if (node.prefix() != prefix || is(node, "eastAsianLayout") || is(node, "specVanish") || is(node, "oMath") ||
          is(node, "rPrChange"))
        piece.properties += std::exchange(language, "");
      piece.properties += source_of(node);
      const bool is_hint = is(node, "rFonts") && node.attribute(prefix + "ascii").empty() &&
                           node.attribute(prefix + "asciiTheme").empty();
      if (!is(node, "lang") && !is(node, "noProof") && !is(node, "kern") && !is(node, "spacing") && !is_hint)
        piece.look += source_of(node);
    }
    piece.properties += language;
    return piece;
  }

  void add_run(const XmlNode& run, std::vector<Piece>& pieces) const {
    const XmlNode* properties = run.child("rPr");
    const Piece blank = with_properties(properties);
    const auto value_of = [&](const char* name) {
      const XmlNode* property = properties != nullptr ? properties->child(name) : nullptr;
      return property != nullptr ? property->attribute(part_.prefix_ + "val") : "";
    };
    const bool is_shifted = value_of("vertAlign").ends_with("script");
    const bool is_code = value_of("rStyle").find("Code") != std::string::npos || value_of("rStyle") == "VerbatimChar";
    for (const XmlNode& node : run.children) {
      if (node.is_text() || &node == properties || is(node, "lastRenderedPageBreak") || is(node, "softHyphen"))
        continue;
      const bool is_whole = is(node, "t") && !node.children.empty() && !trim(node.children[0].text).empty() &&
                            (is_code || (is_shifted && is_script(node.children[0].text)));
      if (!is_whole && (is(node, "t") || is(node, "noBreakHyphen"))) {
        pieces.push_back(blank);
        pieces.back().text = is(node, "noBreakHyphen") ? "\u2011" : node.children.empty() ? "" : node.children[0].text;
        continue;
      }
      const bool breaks = is(node, "tab") || is(node, "br") || is(node, "cr") || is(node, "ptab");
      const std::string start =
          fmt::format("<{}r>{}", part_.prefix_, properties != nullptr ? source_of(*properties) : "");
      const InlineKind kind = breaks      ? InlineKind::line_break
                              : !is_whole ? InlineKind::mark
                              : is_code   ? InlineKind::word
                                          : InlineKind::script;
      pieces.push_back({.inlines = {{kind, start, node.outer}}});
    }
  }

  const WordPart& part_;
  /// This counts the fields that are open, which bounds the time and the stack that they take.
  int open_fields_ = 0;
};

WordPart::WordPart(const Source& source, Passages& passages) : source_(source) {
  const XmlNode root = parse_xml_tree(source);
  prefix_ = root.prefix();
  visit(root, passages);
}

void WordPart::visit(const XmlNode& node, Passages& passages) {
  for (const XmlNode& child : node.children) visit(child, passages);
  if (node.local_name() != "p" || node.prefix() != prefix_) return;
  const std::span<const XmlNode> content = after_properties(node);
  Passage passage{.line = std::ssize(passages) + 1};
  std::string properties = Reader(*this).read(content, passage.source);
  if (!has_letters(plain_text(passage.source))) return;
  paragraphs_.push_back(
      {&passages.emplace_back(std::move(passage)), {content[0].outer.begin, node.inner.end}, std::move(properties)});
}

std::string WordPart::written(const Paragraph& paragraph, const Edits& edits) const {
  std::string text;
  std::vector<std::string_view> properties{paragraph.properties};
  for (const Inline& part : paragraph.passage->translation) {
    if (part.kind == InlineKind::text) {
      text += fmt::format("<{}r>", prefix_);
      if (!properties.back().empty()) text += fmt::format("<{0}rPr>{1}</{0}rPr>", prefix_, properties.back());
      text += fmt::format(R"(<{0}t xml:space="preserve">{1}</{0}t></{0}r>)", prefix_, xml_escaped(part.text));
      continue;
    }
    if (part.kind == InlineKind::opening) properties.emplace_back(part.text);
    if (part.kind == InlineKind::closing) properties.pop_back();
    const bool is_of_run = part.kind != InlineKind::opening && !part.text.empty();
    text += is_of_run ? fmt::format("{}{}</{}r>", part.text, edits.of(part.markup), prefix_) : edits.of(part.markup);
  }
  return text;
}

std::string WordPart::put_back() {
  Edits edits(source_.text);
  for (const Paragraph& paragraph : paragraphs_) {
    if (paragraph.passage->is_changed()) edits.replace(paragraph.stretch, written(paragraph, edits));
  }
  return edits.whole();
}

}  // namespace heed
