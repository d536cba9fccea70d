#include "text/character_references.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <utility>

namespace heed {
namespace {

std::optional<char32_t> take_number(std::string_view& text) {
  if (!text.starts_with("&#")) return std::nullopt;
  const bool hexadecimal = text.starts_with("&#x") || text.starts_with("&#X");
  const std::string_view digits = text.substr(0, longest_character_reference / 2).substr(hexadecimal ? 3 : 2);
  const char* last = digits.data() + digits.size();
  uint32_t number = 0;
  const auto [end, error] = std::from_chars(digits.data(), last, number, hexadecimal ? 16 : 10);
  if (error != std::errc() || end == last || *end != ';') return std::nullopt;
  text.remove_prefix(end + 1 - text.data());
  return number;
}

std::string take_ampersand(std::string_view& text) {
  if (const std::optional<char32_t> number = take_character_reference(text)) return referenced_text(*number);
  constexpr std::array<std::pair<std::string_view, const char*>, 5> entities{
      {{"&amp;", "&"}, {"&lt;", "<"}, {"&gt;", ">"}, {"&quot;", "\""}, {"&apos;", "'"}}};
  const auto found = std::ranges::find_if(entities, [&](const auto& entity) { return text.starts_with(entity.first); });
  text.remove_prefix(found == entities.end() ? 1 : found->first.size());
  return found == entities.end() ? "&" : found->second;
}

}  // namespace

std::optional<char32_t> take_character_reference(std::string_view& text) {
  const std::optional<char32_t> high = take_number(text);
  if (!high || *high < 0xD800 || *high > 0xDBFF) return high;
  std::string_view rest = text;
  const char32_t low = take_number(rest).value_or(0);
  if (low < 0xDC00 || low > 0xDFFF) return high;
  text = rest;
  return 0x10000 + ((*high - 0xD800) << 10U) + (low - 0xDC00);
}

std::string referenced_text(char32_t number) {
  // Exports of Word's documents use these two for its optional and its non-breaking hyphen.
  if (number == 0x1F) return "";
  if (number == 0x1E) return "-";
  const auto character = static_cast<utf8proc_int32_t>(number);
  if (character < ' ' || number == 0xFFFE || number == 0xFFFF || !utf8proc_codepoint_valid(character)) return " ";
  std::string bytes(4, '\0');
  bytes.resize(utf8proc_encode_char(character, reinterpret_cast<utf8proc_uint8_t*>(bytes.data())));
  return bytes;
}

std::string unescaped(std::string_view text) {
  std::string plain;
  for (size_t at = text.find('&'); at != std::string_view::npos; at = text.find('&')) {
    plain += text.substr(0, at);
    text.remove_prefix(at);
    plain += take_ampersand(text);
  }
  return plain.append(text);
}

}  // namespace heed
