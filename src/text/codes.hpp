#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "text/spans.hpp"

// A code stands for a piece of a document's markup inside a line. It is one character of Unicode's private plane 15, so
// no pattern and no sentence's end can cut it, and no text that looks like markup can be taken for it.
namespace heed {

/// Codes are numbered from 0, and the numbers start again after this many.
constexpr size_t code_numbers = 8192;

std::string code_text(SpanKind kind, size_t number);
/// Returns nothing for a character that is no code.
std::optional<SpanKind> code_kind(char32_t character);

/// Finds the codes of a line, and the spans of the text between them. Opening and closing codes must nest.
std::vector<Span> spans_with_codes(std::string_view line, const SpanFinder& finder, bool finds_entities);

}  // namespace heed
