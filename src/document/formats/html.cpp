#include "document/formats/html.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "document/formats/html_tree.hpp"
#include "document/patterns.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

bool is_listed(std::string_view name, std::string_view list) {
  return list.find(fmt::format(" {} ", name)) != std::string_view::npos;
}

/// An element of a page's own, such as <my-link>, is inline too.
bool is_inline_element(std::string_view name) {
  return name.find('-') != std::string_view::npos ||
         is_listed(name,
                   " a abbr acronym b bdi bdo big cite code data del dfn em font i img ins kbd mark math nobr picture"
                   " q rb rp rt ruby s samp small source span strike strong sub sup svg time tt u var wbr ");
}

std::string_view attribute_value(const GumboElement& element, const char* name) {
  const GumboAttribute* attribute = gumbo_get_attribute(&element.attributes, name);
  return attribute == nullptr ? "" : attribute->value;
}

std::string name_of(const GumboElement& element) {
  if (element.tag != GUMBO_TAG_UNKNOWN) return gumbo_normalized_tagname(element.tag);
  const std::string_view tag(element.original_tag.data, element.original_tag.length);
  return tag.empty() ? "" : ascii_lowercase(tag.substr(1, tag.find_first_of(" \t\r\n/>") - 1));
}

bool is_text_attribute(const GumboElement& element, std::string_view name) {
  if (is_listed(name, " title alt placeholder aria-label ")) return true;
  if (name == "label") return element.tag == GUMBO_TAG_OPTGROUP || element.tag == GUMBO_TAG_OPTION;
  // A button that has a name sends its value to the server.
  if (name == "value" && element.tag == GUMBO_TAG_INPUT) {
    return is_listed(ascii_lowercase(attribute_value(element, "type")), " button reset submit ") &&
           attribute_value(element, "name").empty();
  }
  return name == "content" && element.tag == GUMBO_TAG_META &&
         (ascii_lowercase(attribute_value(element, "name")) == "description" ||
          is_listed(attribute_value(element, "property"), " og:title og:description "));
}

}  // namespace

/// Lists the tree's tags and text in the order of the file, which a misnested page's tree does not keep. Each run of
/// text and inline tags is then a passage.
class HtmlPage::Reader {
 public:
  Reader(HtmlPage& page, Passages& passages, Stretch part)
      : page_(page), source_(page.source_), passages_(passages), part_(part) {
    {
      const HtmlTree tree(source_, part);
      visit_children(tree.document().v.document.children, {}, 0);
    }
    std::ranges::stable_sort(tokens_, {}, [](const Token& token) { return token.part.markup.begin; });
    find_pairs();
    size_t first = 0;
    for (size_t index = 0; index <= tokens_.size(); ++index) {
      const bool is_boundary = index == tokens_.size() || tokens_[index].is_boundary;
      if (!is_boundary && (index == first || is_joined(index))) continue;
      add_block(first, index);
      first = index + (is_boundary ? 1 : 0);
    }
  }

 private:
  struct Token {
    Inline part;
    bool is_boundary = false;
    /// An opening tag's partner begins here.
    size_t closed_at = 0;
  };
  struct Scope {
    bool translates = true;
    /// The text is code or the like, whatever its elements ask for.
    bool is_locked = false;
  };

  Stretch stretch_of(GumboStringPiece piece) const {
    const size_t begin = piece.length == 0 ? 0 : piece.data - source_.text.data();
    return piece.length == 0 || begin < part_.begin || begin + piece.length > part_.end
               ? Stretch{}
               : Stretch{begin, begin + piece.length};
  }

  void add(InlineKind kind, Stretch stretch, bool is_boundary = false) {
    if (stretch.begin < stretch.end) tokens_.push_back({{kind, {}, stretch}, is_boundary});
  }

  void visit_children(const GumboVector& children, Scope scope, int depth) {
    for (unsigned index = 0; index < children.length; ++index) {
      const auto& node = *static_cast<const GumboNode*>(children.data[index]);
      if (node.type == GUMBO_NODE_ELEMENT || node.type == GUMBO_NODE_TEMPLATE) {
        visit_element(node, scope, depth + 1);
      } else if (node.type == GUMBO_NODE_COMMENT || node.type == GUMBO_NODE_CDATA || !scope.translates) {
        const Stretch own = stretch_of(node.v.text.original_text);
        if (own.of(source_.text).starts_with("<?") && !own.of(source_.text).ends_with("?>") && scope.translates &&
            own.of(source_.text).find('$') != std::string_view::npos)
          source_.refuse_at(own.begin,
                            "this is PHP, which heed cannot tell from the text; translate the page that it makes");
        add(InlineKind::mark, own, node.type != GUMBO_NODE_COMMENT);
      } else {
        add_text_node(node);
      }
    }
  }

  /// The parser passes over a tag that has no place, such as </body>, and takes a template's tags for text.
  void add_text_node(const GumboNode& node) {
    static const re2::LazyRE2 stray_tag{R"((?s)\{%.*?%\}|\{#.*?#\}|<%.*?%>|\{\{[^{}]*\}\}|<[/!?A-Za-z][^>]*>?)"};
    static const re2::LazyRE2 template_tag{R"((?s)\{%.*?%\}|\{#.*?#\}|<%.*?%>|\{\{[^{}]*\}\})"};
    const re2::RE2& markup = node.parent->v.element.tag == GUMBO_TAG_TITLE ? *template_tag : *stray_tag;
    Stretch rest = stretch_of(node.v.text.original_text);
    const std::string_view text = source_.text.substr(0, rest.end);
    auto tag = find_match(markup, text, rest.begin);
    if (!tag) return tokens_.push_back({{InlineKind::text, node.v.text.text, rest}});
    for (; rest.begin < rest.end; tag = find_match(markup, text, rest.begin)) {
      const Stretch own{rest.begin, tag ? tag->begin : rest.end};
      if (own.begin < own.end) tokens_.push_back({{InlineKind::text, resolve_html_references(own.of(text)), own}});
      if (tag && leading_match(*template_tag, tag->of(text)) > 0)
        add(tag->of(text).starts_with("{{") ? InlineKind::word : InlineKind::line_break, *tag);
      rest.begin = tag ? tag->end : rest.end;
    }
  }

  Scope scope_within(const GumboElement& element, const std::string& name, Scope scope) const {
    const std::string choice = ascii_lowercase(attribute_value(element, "translate"));
    const std::string_view language = attribute_value(element, "lang");
    if (choice == "yes") scope.translates = !scope.is_locked;
    const bool is_foreign = name != "html" && name != "body" && !language.empty() &&
                            !source_.languages.source.empty() && !is_same_language(language, source_.languages.source);
    if (choice == "no" || is_foreign ||
        is_listed("notranslate", fmt::format(" {} ", attribute_value(element, "class"))))
      scope.translates = false;
    return scope;
  }

  void visit_element(const GumboNode& node, Scope outer, int depth) {
    const GumboElement& element = node.v.element;
    // A copy that the parser made has the tags of its original.
    const bool is_copy =
        (node.parse_flags & (GUMBO_INSERTION_RECONSTRUCTED_FORMATTING_ELEMENT | GUMBO_INSERTION_ADOPTION_AGENCY_CLONED |
                             GUMBO_INSERTION_CONVERTED_FROM_END_TAG | GUMBO_INSERTION_FROM_ISINDEX)) != 0;
    const Stretch start = is_copy ? Stretch{} : stretch_of(element.original_tag);
    const Stretch end = is_copy ? Stretch{} : stretch_of(element.original_end_tag);
    if (depth > deepest_document) {
      source_.refuse_at(part_.begin + element.start_pos.offset,
                        fmt::format("nested more than {} deep; close the elements", deepest_document));
    }
    const std::string name = name_of(element);
    Scope scope = scope_within(element, name, outer);
    if (start.begin < start.end && scope.translates) visit_attributes(element, start);
    if (is_untranslated_element(name)) scope = {.translates = false, .is_locked = true};

    const bool is_closed = start.begin < start.end && end.begin >= start.end &&
                           end.of(source_.text).starts_with("</") &&
                           ascii_lowercase(end.of(source_.text).substr(2, name.size())) == name;
    const bool is_inline = outer.translates && is_inline_element(name);
    if (outer.translates && (name == "br" || is_listed(name, " img source wbr "))) {
      return add(name == "br" ? InlineKind::line_break : InlineKind::mark, start);
    }
    // A script, an icon or an element with no words, such as a footnote's number, is no word of the sentence.
    if (is_closed && outer.translates && !scope.translates && (is_inline || name == "script")) {
      return add(name == "script" || name == "svg" ? InlineKind::mark : InlineKind::word, {start.begin, end.end});
    }
    const size_t first = tokens_.size();
    add(InlineKind::opening, start, !is_inline || !is_closed);
    if (is_inline && is_closed) {
      tokens_[first].closed_at = end.begin;
      tokens_[first].part.opens_link = name == "a";
    }
    visit_children(element.children, scope, depth);
    if (!is_closed) return;
    const auto within = std::span(tokens_).subspan(first);
    if (is_inline && (name == "sup" || name == "sub") && within.size() < 12 && is_short_script(within)) {
      tokens_.resize(first);
      return add(InlineKind::script, {start.begin, end.end});
    }
    add(InlineKind::closing, end, !is_inline);
  }

  static bool is_short_script(std::span<const Token> tokens) {
    std::string text;
    for (const Token& token : tokens) text += token.part.text;
    return std::ranges::none_of(tokens, &Token::is_boundary) && is_script(text);
  }

  void visit_attributes(const GumboElement& element, Stretch tag) {
    const std::string& target = source_.languages.target;
    const bool is_root = element.tag == GUMBO_TAG_HTML;
    const char* direction = is_written_right_to_left(is_root ? target : "") ? "rtl" : "ltr";
    for (unsigned index = 0; index < element.attributes.length; ++index) {
      const auto& attribute = *static_cast<const GumboAttribute*>(element.attributes.data[index]);
      const std::string_view name = attribute.name;
      const Stretch value = stretch_of(attribute.original_value);
      if (!tag.holds(value.begin) || attribute.original_value.data == attribute.original_name.data) continue;
      static const re2::LazyRE2 template_start{R"(\{[{%]|<[%?])"};
      if (find_match(*template_start, attribute.value)) continue;
      if (name == "lang" || name == "xml:lang") {
        if (is_root || element.tag == GUMBO_TAG_BODY) source_.check_source_language(attribute.value, tag.begin);
        if (!target.empty()) page_.settings_.emplace_back(value, '"' + page_.escaped(target, true) + '"');
      } else if (name == "dir" && is_root && !target.empty()) {
        page_.settings_.emplace_back(value, fmt::format("\"{}\"", direction));
      } else if (is_text_attribute(element, name) && has_letters(attribute.value)) {
        Passage& passage = passages_.emplace_back(Passage{.line = source_.line_at(value.begin)});
        add_flowing_text(passage.source, attribute.value);
        page_.attributes_.push_back({&passage, value});
      }
    }
    if (!is_root) return;
    static const re2::LazyRE2 says_encoding{R"((?i)<meta\s[^>]*charset|<\?xml|[^\x00-\x7F])"};
    page_.stays_ascii_ = !find_match(*says_encoding, source_.text);
    const Stretch after_name{tag.begin + std::string_view("<html").size(),
                             tag.begin + std::string_view("<html").size()};
    if (!target.empty() && gumbo_get_attribute(&element.attributes, "lang") == nullptr)
      page_.settings_.emplace_back(after_name, " lang=\"" + page_.escaped(target, true) + '"');
    if (*direction == 'r' && gumbo_get_attribute(&element.attributes, "dir") == nullptr)
      page_.settings_.emplace_back(after_name, " dir=\"rtl\"");
  }

  /// Tells whether nothing that the tree lacks lies between a token and the one before it.
  bool is_joined(size_t index) const {
    const Stretch gap{tokens_[index - 1].part.markup.end, tokens_[index].part.markup.begin};
    return gap.begin <= gap.end && trim(gap.of(source_.text)).empty();
  }

  /// Tags move with their words only if both are in one run, and nest. Any others end the run.
  void find_pairs() {
    std::vector<size_t> open;
    size_t reached = 0;
    const auto give_up = [&] {
      for (const size_t index : open) tokens_[index].is_boundary = true;
      open.clear();
    };
    for (size_t index = 0; index < tokens_.size(); ++index) {
      Token& token = tokens_[index];
      if (token.part.markup.begin < reached || token.part.markup.begin == token.part.markup.end)
        token.is_boundary = true;
      reached = std::max(reached, token.part.markup.end);
      if (index > 0 && !is_joined(index)) give_up();
      if (token.part.kind == InlineKind::closing && !token.is_boundary) {
        token.is_boundary = open.empty() || tokens_[open.back()].closed_at != token.part.markup.begin;
        if (!token.is_boundary) open.pop_back();
      }
      if (token.part.kind == InlineKind::opening && !token.is_boundary) open.push_back(index);
      if (token.is_boundary) give_up();
    }
    give_up();
  }

  void add_block(size_t first, size_t end) {
    Passage passage;
    for (size_t index = first; index < end; ++index) {
      const Inline& part = tokens_[index].part;
      if (index > first && tokens_[index - 1].part.markup.end < part.markup.begin)
        add_flowing_text(passage.source, " ");
      part.kind == InlineKind::text ? add_flowing_text(passage.source, part.text) : passage.source.push_back(part);
    }
    if (!has_letters(plain_text(passage.source))) return;
    // The white space around the run is the file's layout.
    const Stretch all{tokens_[first].part.markup.begin, tokens_[end - 1].part.markup.end};
    const std::string_view core = trim(all.of(source_.text));
    const size_t begin = core.data() - source_.text.data();
    if (Inline& part = passage.source.front(); begin > all.begin && part.text.starts_with(' ')) part.text.erase(0, 1);
    if (Inline& part = passage.source.back(); begin + core.size() < all.end && part.text.ends_with(' '))
      part.text.pop_back();
    passage.line = source_.line_at(begin);
    page_.blocks_.push_back({&passages_.emplace_back(std::move(passage)), {begin, begin + core.size()}});
  }

  HtmlPage& page_;
  const Source& source_;
  Passages& passages_;
  Stretch part_;
  std::vector<Token> tokens_;
};

HtmlPage::HtmlPage(const Source& source, Passages& passages, Stretch part) : source_(source) {
  const Reader reader(*this, passages, part);
}

std::string HtmlPage::escaped(std::string_view text, bool is_attribute) const {
  std::string result;
  for (size_t begin = 0, end = 0; begin < text.size(); begin = end) {
    const char32_t character = next_character(text, end);
    if (character == '&' || character == '<' || character == '>' || (character == '"' && is_attribute)) {
      result += character == '&' ? "&amp;" : character == '<' ? "&lt;" : character == '>' ? "&gt;" : "&quot;";
    } else if (character >= 0x80 && stays_ascii_) {
      result += fmt::format("&#{};", static_cast<uint32_t>(character));
    } else {
      result += text.substr(begin, end - begin);
    }
  }
  return result;
}

void HtmlPage::add_edits(Edits& edits) const {
  for (const auto& [stretch, text] : settings_) edits.replace(stretch, text);
  for (const auto& [passage, stretch] : attributes_) {
    if (passage->is_changed()) edits.replace(stretch, '"' + escaped(plain_text(passage->translation), true) + '"');
  }
  for (const auto& [passage, stretch] : blocks_) {
    std::string text;
    for (const Inline& part : passage->translation)
      text += part.kind == InlineKind::text ? escaped(part.text, false) : edits.of(part.markup);
    if (passage->is_changed()) edits.replace(stretch, std::move(text));
  }
}

std::string HtmlPage::put_back() {
  Edits edits(source_.text);
  add_edits(edits);
  return edits.whole();
}

bool is_untranslated_element(std::string_view name) {
  return is_listed(name,
                   " address applet audio canvas code embed iframe kbd listing math noembed noframes plaintext pre"
                   " samp script style svg textarea time tt var video xmp ");
}

std::unique_ptr<Cut> cut_html(const Source& source, Passages& passages) {
  return std::make_unique<HtmlPage>(source, passages, Stretch{0, source.text.size()});
}

}  // namespace heed
