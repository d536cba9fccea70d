#include "document/passage.hpp"

#include <fmt/format.h>

#include "text/unicode.hpp"

namespace heed {

void add_text(Inlines& inlines, std::string_view text) {
  if (text.empty()) return;
  if (inlines.empty() || inlines.back().kind != InlineKind::text) inlines.emplace_back();
  inlines.back().text += text;
}

void add_flowing_text(Inlines& inlines, std::string_view text) {
  std::string flowing;
  bool follows_space =
      !inlines.empty() && inlines.back().kind == InlineKind::text && inlines.back().text.ends_with(' ');
  for (const char byte : text) {
    const bool is_space = byte == ' ' || (byte >= '\t' && byte <= '\r');
    if (!is_space || !follows_space) flowing += is_space ? ' ' : byte;
    follows_space = is_space;
  }
  add_text(inlines, flowing);
}

std::string plain_text(const Inlines& inlines) {
  std::string text;
  for (const Inline& part : inlines) {
    if (part.kind == InlineKind::text) text += part.text;
    if (part.kind == InlineKind::line_break) text += ' ';
  }
  return text;
}

bool is_script(std::string_view text) { return text.size() <= 4 || !has_letters(text); }

void Passage::keep_source(std::string_view fault) {
  translation.clear();
  warnings.push_back(fmt::format("the translation {}, so the source was kept", fault));
}

}  // namespace heed
