#include "text/unicode.hpp"

#include <unicode/uchar.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace heed {

char32_t next_character(std::string_view text, size_t& position) {
  const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data()) + position;
  utf8proc_int32_t character = *bytes;
  const auto left = static_cast<utf8proc_ssize_t>(text.size() - position);
  const utf8proc_ssize_t length = character < 0x80 ? 1 : utf8proc_iterate(bytes, left, &character);
  position += std::max<utf8proc_ssize_t>(length, 1);
  return length > 0 ? static_cast<char32_t>(character) : not_a_character;
}

char32_t first_character(std::string_view text) {
  size_t position = 0;
  return text.empty() ? not_a_character : next_character(text, position);
}

char32_t last_character(std::string_view text) {
  if (text.empty()) return not_a_character;
  size_t position = character_start(text, text.size() - 1);
  return next_character(text, position);
}

size_t character_start(std::string_view text, size_t place) {
  while (place > 0 && (static_cast<unsigned char>(text[place]) & 0xC0U) == 0x80U) --place;
  return place;
}

size_t valid_utf8_prefix(std::string_view bytes) {
  size_t position = 0;
  while (position < bytes.size()) {
    if (uint64_t eight = 0; position + sizeof eight <= bytes.size()) {
      std::memcpy(&eight, &bytes[position], sizeof eight);
      if ((eight & 0x8080808080808080ULL) == 0) {
        position += sizeof eight;
        continue;
      }
    }
    if (next_character(bytes, position) == not_a_character) return position - 1;
  }
  return position;
}

bool is_spacing(char32_t character) {
  if (character <= 0xA0) return character <= ' ' || character >= 0x7F;
  const utf8proc_category_t category = utf8proc_category(static_cast<utf8proc_int32_t>(character));
  return category == UTF8PROC_CATEGORY_ZS || category == UTF8PROC_CATEGORY_ZL || category == UTF8PROC_CATEGORY_ZP;
}

bool is_cjk(char32_t character) {
  const auto within = [&](char32_t first, char32_t last) { return character >= first && character <= last; };
  return within(0x2E80, 0x312F) || within(0x3190, 0x9FFF) || within(0xF900, 0xFAFF) || within(0xFE30, 0xFE4F) ||
         within(0xFF01, 0xFF9F) || within(0x20000, 0x3FFFF);
}

bool is_unspaced(char32_t character) {
  constexpr char32_t first_thai = 0xE00;
  return character >= first_thai &&
         (is_cjk(character) ||
          u_getIntPropertyValue(static_cast<UChar32>(character), UCHAR_LINE_BREAK) == U_LB_COMPLEX_CONTEXT);
}

bool is_letter(char32_t character) {
  if (character < 0x80) return (character | 0x20U) >= 'a' && (character | 0x20U) <= 'z';
  return (U_GET_GC_MASK(static_cast<UChar32>(character)) & (U_GC_L_MASK | U_GC_M_MASK)) != 0;
}

bool is_digit(char32_t character) {
  return character < 0x80 ? character >= '0' && character <= '9' : u_isdigit(static_cast<UChar32>(character)) != 0;
}

bool has_letters(std::string_view text) {
  for (size_t position = 0; position < text.size();) {
    if (is_letter(next_character(text, position))) return true;
  }
  return false;
}

int display_width(std::string_view text) {
  int width = 0;
  for (size_t position = 0; position < text.size();) {
    const char32_t character = next_character(text, position);
    width += character == not_a_character ? 1 : utf8proc_charwidth(static_cast<utf8proc_int32_t>(character));
  }
  return width;
}

std::string ascii_lowercase(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view space = " \t\r\n";
  const size_t begin = text.find_first_not_of(space);
  if (begin == std::string_view::npos) return {};
  return text.substr(begin, text.find_last_not_of(space) + 1 - begin);
}

}  // namespace heed
