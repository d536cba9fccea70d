#include "text/codes.hpp"

#include "base/error.hpp"
#include "text/character_references.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

constexpr char32_t first_code = 0xF0000;
constexpr size_t code_kinds = static_cast<size_t>(SpanKind::line_break) + 1;

}  // namespace

std::string code_text(SpanKind kind, size_t number) {
  return referenced_text(first_code + static_cast<size_t>(kind) * code_numbers + number % code_numbers);
}

std::optional<SpanKind> code_kind(char32_t character) {
  if (character < first_code || character >= first_code + code_kinds * code_numbers) return std::nullopt;
  return static_cast<SpanKind>((character - first_code) / code_numbers);
}

std::vector<Span> spans_with_codes(std::string_view line, const SpanFinder& finder, bool finds_entities) {
  std::vector<Span> spans;
  std::vector<int> open;
  size_t done = 0;
  const auto search_until = [&](size_t end) {
    const int first = static_cast<int>(spans.size());
    for (const Span& span : finder(line.substr(done, end - done), finds_entities))
      spans.push_back({done + span.begin, done + span.end, span.kind, span.partner < 0 ? -1 : first + span.partner});
  };
  constexpr char first_byte = '\xF3';
  for (size_t begin = 0, end = 0; (begin = end = line.find(first_byte, end)) != std::string_view::npos;) {
    const std::optional<SpanKind> kind = code_kind(next_character(line, end));
    if (!kind) continue;
    search_until(begin);
    done = end;
    const int index = static_cast<int>(spans.size());
    spans.push_back({begin, end, *kind});
    if (kind == SpanKind::opening_tag) open.push_back(index);
    if (kind != SpanKind::closing_tag) continue;
    expect(!open.empty(), "a closing code has no partner");
    spans[index].partner = open.back();
    spans[open.back()].partner = index;
    open.pop_back();
  }
  expect(open.empty(), "an opening code has no partner");
  search_until(line.size());
  return spans;
}

}  // namespace heed
