#include "document/formats/markdown_writer.hpp"

#include <md4c.h>

#include <set>

#include "document/patterns.hpp"
#include "text/unicode.hpp"

namespace heed {

const unsigned markdown_extensions = MD_FLAG_TABLES | MD_FLAG_STRIKETHROUGH | MD_FLAG_TASKLISTS;

namespace {

bool is_emphasis(const Inline& part) {
  return (part.kind == InlineKind::opening || part.kind == InlineKind::closing) &&
         part.text.find_first_not_of("*_~") == std::string::npos;
}

void add_escaped(std::string_view text, bool precedes_markup, std::string& written) {
  static const re2::LazyRE2 block_start{R"(\s*(?:[-+#>=:]|\d{1,9}[.)](?:\s|$)))"};
  static const re2::LazyRE2 reference{R"(&#?\w{1,32};)"};
  const size_t last = written.find_last_not_of(" \t>");
  const bool starts_line = last == std::string::npos ? written.empty() : written[last] == '\n';
  const size_t opener =
      starts_line && leading_match(*block_start, text) > 0 ? text.find_first_of("-+#>=:.)") : text.size();
  for (size_t at = 0; at < text.size(); ++at) {
    const char byte = text[at];
    const std::string_view rest = text.substr(at + 1);
    const bool is_within_word =
        byte == '_' && is_alphanumeric(last_character(text.substr(0, at))) && is_alphanumeric(first_character(rest));
    if (at == opener || (std::string_view("\\`*_[]<|~").find(byte) != std::string_view::npos && !is_within_word) ||
        (byte == '&' && leading_match(*reference, text.substr(at)) > 0) ||
        (rest.empty() && (byte == '#' || (byte == '!' && precedes_markup)))) {
      written += '\\';
    }
    written += byte;
  }
}

/// Emphasis needs a letter on its inner side, or else no letter on its outer side. An underscore always needs the
/// latter.
bool needs_space(const Inline& delimiter, char32_t inner, char32_t outer) {
  return is_alphanumeric(outer) && (delimiter.text[0] == '_' || !is_alphanumeric(inner));
}

/// Without `breaks_lines` the result stands alone, free of the marks of the list or quotation that it is in.
std::string written_markdown(const Inlines& inlines, bool breaks_lines) {
  std::string written;
  for (size_t index = 0; index < inlines.size(); ++index) {
    const Inline& part = inlines[index];
    const Inline* before = index > 0 ? &inlines[index - 1] : nullptr;
    const Inline* after = index + 1 < inlines.size() ? &inlines[index + 1] : nullptr;
    if (part.kind == InlineKind::text) {
      add_escaped(part.text, after != nullptr && after->text.starts_with('['), written);
      continue;
    }
    const char32_t previous = last_character(written);
    const char32_t next = after != nullptr ? first_character(after->text) : not_a_character;
    const bool follows_emphasis = before != nullptr && before->kind == InlineKind::closing && is_emphasis(*before);
    if (is_emphasis(part) && part.kind == InlineKind::opening &&
        (follows_emphasis || needs_space(part, next, previous)))
      written += ' ';
    written += part.kind == InlineKind::line_break && !breaks_lines && part.text[0] != '<' ? "\\\n" : part.text;
    if (is_emphasis(part) && part.kind == InlineKind::closing && needs_space(part, previous, next)) written += ' ';
  }
  return written;
}

/// Lists the blocks, spans and hard line breaks that a parser finds, whatever their order.
std::multiset<std::string> structure_of(const Inlines& inlines) {
  using Found = std::multiset<std::string>;
  MD_PARSER parser{.flags = markdown_extensions};
  parser.enter_block = [](MD_BLOCKTYPE type, void* /*detail*/, void* found) {
    static_cast<Found*>(found)->insert("block " + std::to_string(type));
    return 0;
  };
  parser.enter_span = [](MD_SPANTYPE type, void* detail, void* found) {
    const MD_ATTRIBUTE* target = type == MD_SPAN_A ? &static_cast<MD_SPAN_A_DETAIL*>(detail)->href : nullptr;
    static_cast<Found*>(found)->insert(
        std::to_string(type) + ' ' +
        (target != nullptr && target->size > 0 ? std::string(target->text, target->size) : ""));
    return 0;
  };
  parser.text = [](MD_TEXTTYPE type, const MD_CHAR* /*text*/, MD_SIZE /*size*/, void* found) {
    if (type == MD_TEXT_BR) static_cast<Found*>(found)->insert("break");
    return 0;
  };
  parser.leave_block = [](MD_BLOCKTYPE, void*, void*) { return 0; };
  parser.leave_span = [](MD_SPANTYPE, void*, void*) { return 0; };
  const std::string text = written_markdown(inlines, false);
  Found found;
  md_parse(text.data(), text.size(), &parser, &found);
  return found;
}

Inlines without_emphasis(const Inlines& inlines) {
  Inlines rest;
  for (const Inline& part : inlines) {
    if (!is_emphasis(part)) part.kind == InlineKind::text ? add_text(rest, part.text) : rest.push_back(part);
  }
  return rest;
}

}  // namespace

std::string write_markdown(Passage& passage) {
  if (structure_of(passage.translation) == structure_of(passage.source))
    return written_markdown(passage.translation, true);
  const Inlines plainer = without_emphasis(passage.translation);
  if (structure_of(plainer) != structure_of(without_emphasis(passage.source))) {
    passage.keep_source("would have changed the structure");
    return {};
  }
  passage.warnings.emplace_back("the emphasis found no place in the translation, and was left out");
  return written_markdown(plainer, true);
}

}  // namespace heed
