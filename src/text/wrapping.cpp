#include "text/wrapping.hpp"

#include <unicode/brkiter.h>
#include <unicode/utext.h>

#include <memory>

#include "base/error.hpp"
#include "text/unicode.hpp"

namespace heed {

std::vector<Stretch> unbreakable_parts(std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  thread_local const std::unique_ptr<icu::BreakIterator> breaks(
      icu::BreakIterator::createLineInstance(icu::Locale::getRoot(), status));
  const icu::LocalUTextPointer view(utext_openUTF8(nullptr, text.data(), std::ssize(text), &status));
  expect(breaks && status <= U_ZERO_ERROR, "ICU has no rules for line breaks");
  breaks->setText(view.getAlias(), status);
  std::vector<Stretch> parts;
  size_t begin = 0;
  for (int32_t end = breaks->next(); end != icu::BreakIterator::DONE; end = breaks->next()) {
    // ICU also breaks after hyphens and slashes, which would cut an address in two.
    const char32_t last = last_character(text.substr(0, end));
    if (end < std::ssize(text) && last != ' ' && !is_unspaced(last)) continue;
    const std::string_view part = trim(text.substr(begin, end - begin));
    const size_t start = part.data() - text.data();
    if (!part.empty()) parts.push_back({start, start + part.size()});
    begin = end;
  }
  return parts;
}

std::vector<std::string_view> wrapped_lines(std::string_view text, int first_width, int width) {
  std::vector<std::string_view> lines;
  Stretch line;
  int used = 0;
  for (const Stretch& part : unbreakable_parts(text)) {
    used += display_width(Stretch{line.end, part.end}.of(text));
    if (line.end > line.begin && used > (lines.empty() ? first_width : width)) {
      lines.push_back(line.of(text));
      line.begin = part.begin;
      used = display_width(part.of(text));
    }
    line.end = part.end;
  }
  lines.push_back(line.of(text));
  return lines;
}

}  // namespace heed
