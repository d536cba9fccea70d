#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "document/formats/formats.hpp"
#include "document/formats/xml_tree.hpp"
#include "text/clean.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

bool holds_text(const XmlNode& node) {
  return node.is_text() ? !trim(node.text).empty() : std::ranges::any_of(node.children, holds_text);
}

/// A target that is not yet filled may hold the empty marks of its segments.
bool is_unfilled(const XmlNode& node) {
  return std::ranges::all_of(node.children, [](const XmlNode& child) {
    return child.is_text() ? trim(child.text).empty() : child.local_name() == "mrk" && is_unfilled(child);
  });
}

/// Codes such as <bx/> and <ex/> make a pair if they are siblings, and nest.
class SplitPairs {
 public:
  void add(const XmlNode& code, Inlines& inlines) {
    const std::string_view name = code.local_name();
    const bool opens = name == "bx" || name == "bpt" || name == "sc" || name == "sm";
    std::string key = code.attribute(opens || (name != "ec" && name != "em") ? "rid" : "startRef");
    if (key.empty()) key = code.attribute("id");
    const bool closes = !opens && !open_.empty() && open_.back().key == key;
    if (opens && code.attribute("canReorder").empty())
      open_.push_back({key, inlines.size(), code.attribute("translate") == "no"});
    inlines.push_back({closes ? InlineKind::closing : InlineKind::mark, {}, code.outer});
    if (!closes) return;
    Inline& opening = inlines[open_.back().index];
    opening.kind = InlineKind::opening;
    if (open_.back().is_kept) {
      opening = {InlineKind::word, {}, {opening.markup.begin, code.outer.end}};
      inlines.resize(open_.back().index + 1);
    }
    open_.pop_back();
  }

 private:
  struct Open {
    std::string key;
    size_t index;
    bool is_kept;
  };
  std::vector<Open> open_;
};

class Xliff final : public Cut {
 public:
  Xliff(const Source& source, Passages& passages)
      : source_(source), passages_(passages), root_(parse_xml_tree(source)) {
    const std::string version = root_.attribute("version");
    if (root_.local_name() != "xliff" || (!version.starts_with("1.") && !version.starts_with("2.")))
      source.refuse_at(root_.outer.begin, "this is not XLIFF 1.2 or 2.0, whose root is <xliff> with its version");
    is_version_2_ = version.starts_with("2.");
    if (is_version_2_) check_languages(root_, "srcLang", "trgLang");
    visit(root_, {});
  }

  std::string put_back() override {
    Edits edits(source_.text);
    if (units_.empty()) return edits.whole();
    if (is_version_2_ && root_.attribute("trgLang").empty() && source_.languages.target.empty())
      source_.refuse_at(root_.outer.begin, "XLIFF 2 must name the language of its targets; give --target-language");
    for (const XmlNode* element : lack_language_)
      element->set_attribute(is_version_2_ ? "trgLang" : "target-language", source_.languages.target, edits);
    std::map<const XmlNode*, std::string> matches;
    for (const Unit& unit : units_) {
      add_target(unit, edits);
      if (is_version_2_) matches[unit.parent] += near_matches_2(unit, edits);
    }
    for (const auto& [unit, listed] : matches) add_matches(*unit, listed, edits);
    return edits.whole();
  }

 private:
  struct Scope {
    bool translates = true;
    bool keeps_spaces = false;
  };
  /// This is a trans-unit of version 1, or a segment of version 2.
  struct Unit {
    const XmlNode* parent;
    const XmlNode* element;
    /// This is the source, or the seg-source that repeats it in segments.
    const XmlNode* original;
    std::vector<std::pair<const Passage*, Stretch>> parts;
  };

  void check_languages(const XmlNode& element, const char* source, const char* target) {
    source_.check_source_language(element.attribute(source), element.outer.begin);
    if (source_.check_target_language(element.attribute(target), element.outer.begin))
      lack_language_.push_back(&element);
  }

  static Scope scope_within(const XmlNode& element, Scope scope) {
    if (const std::string choice = element.attribute("translate"); !choice.empty()) scope.translates = choice != "no";
    if (const std::string space = element.attribute("xml:space"); !space.empty())
      scope.keeps_spaces = space == "preserve";
    return scope;
  }

  void visit(const XmlNode& parent, Scope outer) {
    for (const XmlNode& element : parent.children) {
      if (element.is_text() || element.prefix() != root_.prefix()) continue;
      const std::string_view name = element.local_name();
      const Scope scope = scope_within(element, outer);
      if (name == "file" && !is_version_2_) check_languages(element, "source-language", "target-language");
      if (name == "file" || name == "body" || name == "group" || name == "unit") visit(element, scope);
      if (name == "trans-unit" || name == "segment") add_unit(parent, element, scope);
    }
  }

  void add_unit(const XmlNode& parent, const XmlNode& element, Scope scope) {
    const XmlNode* source = element.child("source");
    const XmlNode* target = element.child("target");
    if (source == nullptr)
      source_.refuse_at(element.outer.begin, fmt::format("this <{}> has no <source>", element.name));
    if (!scope.translates || element.attribute("approved") == "yes" || source->children.empty()) return;
    // Some programs export a copy of the source as the target, and say that it is no translation.
    if (target != nullptr && !is_unfilled(*target)) {
      const std::string state = is_version_2_ ? element.attribute("state") : target->attribute("state");
      if ((state != "new" && state != "needs-translation" && state != "initial") ||
          target->inner.of(source_.text) != source->inner.of(source_.text)) {
        const auto is_gap = [](const XmlNode& node) {
          return node.attribute("mtype") == "seg" && node.children.empty();
        };
        if (std::ranges::any_of(target->children, is_gap))
          passages_.push_back({.line = source_.line_at(target->outer.begin),
                               .warnings = {"this target is partly filled, so its empty segments were left"}});
        return;
      }
    }
    const XmlNode* segmented = element.child("seg-source");
    Unit& unit = units_.emplace_back(Unit{&parent, &element, segmented != nullptr ? segmented : source});
    scope = scope_within(*source, scope);
    if (segmented != nullptr) add_segments(*segmented, scope, unit);
    if (unit.parts.empty()) add_part(*unit.original, scope, unit);
  }

  void add_segments(const XmlNode& parent, Scope scope, Unit& unit) {
    for (const XmlNode& child : parent.children)
      !child.is_text() && child.attribute("mtype") == "seg" ? add_part(child, scope, unit)
                                                            : add_segments(child, scope, unit);
  }

  void add_part(const XmlNode& element, Scope scope, Unit& unit) {
    Passage& passage = passages_.emplace_back(Passage{.line = source_.line_at(element.outer.begin)});
    add_inlines(element, scope.keeps_spaces, passage.source);
    unit.parts.emplace_back(&passage, element.inner);
  }

  static void add_inlines(const XmlNode& parent, bool keeps_spaces, Inlines& inlines) {
    SplitPairs split_pairs;
    for (const XmlNode& child : parent.children) {
      const std::string_view name = child.local_name();
      if (child.is_text()) {
        // Many programs mean their line ends without saying so. Only indentation shows that they are layout.
        const bool is_layout = !keeps_spaces && (child.text.find("\n  ") != std::string::npos ||
                                                 child.text.find("\n\t") != std::string::npos);
        is_layout ? add_flowing_text(inlines, child.text) : add_text(inlines, child.text);
      } else if (name == "g" || name == "pc" || name == "mrk") {
        const bool is_kept = child.attribute("translate") == "no" || child.attribute("mtype") == "protected";
        if (is_kept || !holds_text(child)) {
          inlines.push_back({InlineKind::placeholder, {}, child.outer});
          continue;
        }
        // Marks keep their order, and pairs need not.
        const bool is_fixed = !child.attribute("canReorder").empty() && child.attribute("canReorder") != "yes";
        inlines.push_back({is_fixed ? InlineKind::mark : InlineKind::opening, {}, child.start_tag()});
        add_inlines(child, keeps_spaces, inlines);
        inlines.push_back({is_fixed ? InlineKind::mark : InlineKind::closing, {}, child.end_tag()});
      } else if (name == "x" || name == "ph" || name == "cp" || name == "it") {
        inlines.push_back({kind_of_code(child), {}, child.outer});
      } else {
        split_pairs.add(child, inlines);
      }
    }
  }

  static InlineKind kind_of_code(const XmlNode& code) {
    const std::string type = code.attribute("ctype") + code.attribute("subType");
    if (type == "lb" || type == "xlf:lb") return InlineKind::line_break;
    // Angular writes the two tags of an element as two codes.
    const std::string name = code.attribute("id") + code.attribute("equiv");
    const bool is_tag = code.local_name() == "it" || name.starts_with("START_") || name.starts_with("CLOSE_");
    return is_tag || (!code.attribute("canReorder").empty() && code.attribute("canReorder") != "yes")
               ? InlineKind::mark
               : InlineKind::placeholder;
  }

  /// Returns the white space before an element, if it begins a line.
  std::string_view indentation_of(const XmlNode& element) const {
    const size_t start = source_.text.find_last_not_of(" \t", element.outer.begin - 1);
    return source_.text[start] == '\n' ? Stretch{start, element.outer.begin}.of(source_.text) : "";
  }

  std::string content_of(const Unit& unit) const {
    Edits edits(source_.text);
    for (const auto& [passage, stretch] : unit.parts) {
      std::string text;
      for (const Inline& part : passage->translation)
        part.kind == InlineKind::text ? text += xml_escaped(part.text) : text += part.markup.of(source_.text);
      if (passage->is_changed()) edits.replace(stretch, std::move(text));
    }
    return edits.of(unit.original->inner);
  }

  static bool is_from_memory(const Unit& unit) {
    return std::ranges::all_of(unit.parts, [](const auto& part) {
      const Passage& passage = *part.first;
      return passage.matches.size() == 1 && passage.matches[0].is_exact() &&
             passage.matches[0].source == clean_text(plain_text(passage.source));
    });
  }

  void add_target(const Unit& unit, Edits& edits) const {
    const std::string_view prefix = root_.prefix();
    const XmlNode* old = unit.element->child("target");
    std::string attributes;
    for (const char* name : {"xml:lang", "xml:space", "order"}) {
      std::string value = old != nullptr ? old->attribute(name) : "";
      if (value.empty() && name == std::string_view("xml:space")) value = unit.original->attribute(name);
      if (!value.empty()) attributes += fmt::format(" {}=\"{}\"", name, xml_escaped(value, true));
    }
    if (is_version_2_) {
      unit.element->set_attribute("state", "translated", edits);
      unit.element->set_attribute("subState", is_from_memory(unit) ? "heed:memory-needs-review" : "heed:needs-review",
                                  edits);
    } else {
      attributes += fmt::format(R"( state="needs-review-translation" state-qualifier="{}")",
                                is_from_memory(unit) ? "leveraged-tm" : "mt-suggestion");
    }
    const std::string_view indentation = indentation_of(*unit.original);
    std::string text = fmt::format("{0}<{1}target{2}>{3}</{1}target>", old != nullptr ? "" : indentation, prefix,
                                   attributes, content_of(unit));
    for (const MemoryMatch& match : is_version_2_ ? std::vector<MemoryMatch>() : near_matches(unit)) {
      text += fmt::format(R"({0}<{1}alt-trans match-quality="{2}" origin="memory">{3}</{1}alt-trans>)", indentation,
                          prefix, match.similarity, pair_of(match));
    }
    edits.replace(old != nullptr ? old->outer : Stretch{unit.original->outer.end, unit.original->outer.end},
                  std::move(text));
  }

  static std::vector<MemoryMatch> near_matches(const Unit& unit) {
    std::vector<MemoryMatch> near;
    for (const auto& part : unit.parts)
      std::ranges::copy_if(part.first->matches, std::back_inserter(near),
                           [](const auto& match) { return !match.is_exact(); });
    return near;
  }

  std::string pair_of(const MemoryMatch& match) const {
    return fmt::format("<{0}source>{1}</{0}source><{0}target>{2}</{0}target>", root_.prefix(),
                       xml_escaped(match.source), xml_escaped(match.target));
  }

  /// In version 2 matches belong to the unit, and point to their segment.
  std::string near_matches_2(const Unit& unit, Edits& edits) const {
    const std::vector<MemoryMatch> near = near_matches(unit);
    std::string id = unit.element->attribute("id");
    if (id.empty() && !near.empty()) {
      id = fmt::format("heed-{}", unit.element - unit.parent->children.data());
      unit.element->set_attribute("id", id, edits);
    }
    std::string listed;
    for (const MemoryMatch& match : near) {
      listed += fmt::format(R"(<mtc:match {} ref="#{}" type="tm" similarity="{}">{}</mtc:match>)", matches_namespace,
                            xml_escaped(id, true), match.similarity, pair_of(match));
    }
    return listed;
  }

  void add_matches(const XmlNode& unit, const std::string& listed, Edits& edits) const {
    if (listed.empty()) return;
    const auto old = std::ranges::find(unit.children, "matches", &XmlNode::local_name);
    if (old != unit.children.end() && !old->children.empty()) return edits.insert(old->inner.end, listed);
    const XmlNode& first = *std::ranges::find(unit.children, false, &XmlNode::is_text);
    edits.insert(first.outer.begin,
                 fmt::format("<mtc:matches {}>{}</mtc:matches>{}", matches_namespace, listed, indentation_of(first)));
  }

  static constexpr std::string_view matches_namespace = R"(xmlns:mtc="urn:oasis:names:tc:xliff:matches:2.0")";

  const Source& source_;
  Passages& passages_;
  XmlNode root_;
  bool is_version_2_ = false;
  std::vector<const XmlNode*> lack_language_;
  std::vector<Unit> units_;
};

}  // namespace

std::unique_ptr<Cut> cut_xliff(const Source& source, Passages& passages) { return make_cut<Xliff>(source, passages); }

}  // namespace heed
