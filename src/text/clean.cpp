#include "text/clean.hpp"

#include <utf8proc.h>

#include <cstdlib>
#include <memory>

#include "base/error.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

bool is_zero_width_space(char32_t character) { return character == 0x200B || character == 0xFEFF; }

bool is_visible(char32_t character) {
  return !is_spacing(character) && utf8proc_category(static_cast<utf8proc_int32_t>(character)) != UTF8PROC_CATEGORY_CF;
}

// The commonest characters are in NFC and never join the one before them, so they need no normalising.
bool is_stable(char32_t character) {
  return character < 0x300 || (character >= 0x400 && character < 0x483) ||
         (character >= 0x2010 && character < 0x2060) || (character >= 0x3001 && character < 0x302A) ||
         (character >= 0x4E00 && character < 0xA000) || (character >= 0xFF01 && character < 0xFF60);
}

// utf8proc sorts combining marks in quadratic time. Unicode's stream-safe format allows 30 in a row.
bool is_excess_mark(char32_t character, int& marks_in_a_row) {
  const auto category = utf8proc_category(static_cast<utf8proc_int32_t>(character));
  marks_in_a_row = category == UTF8PROC_CATEGORY_MN || category == UTF8PROC_CATEGORY_MC ? marks_in_a_row + 1 : 0;
  return marks_in_a_row > 30;
}

std::string composed(const std::string& text) {
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> result(
      utf8proc_NFC(reinterpret_cast<const utf8proc_uint8_t*>(text.c_str())), std::free);
  if (!result) throw std::bad_alloc();
  return reinterpret_cast<const char*>(result.get());
}

}  // namespace

std::string clean_text(std::string_view text) {
  if (is_blank(text)) return {};
  std::string cleaned(text.size(), ' ');
  char* const first = cleaned.data();
  char* out = first;
  bool stable = true;
  int marks_in_a_row = 0;
  for (size_t position = 0; position < text.size();) {
    if (const auto byte = static_cast<unsigned char>(text[position]); byte > ' ' && byte < 0x7F) {
      *out++ = text[position++];
      marks_in_a_row = 0;
      continue;
    }
    const size_t begin = position;
    const char32_t character = text[position] == ' ' ? text[position++] : next_character(text, position);
    if (character == not_a_character) refuse("the text is not valid UTF-8 at its byte {}", position);
    if (is_spacing(character)) {
      if (out != first && out[-1] != ' ') *out++ = ' ';
      marks_in_a_row = 0;
    } else if (!is_zero_width_space(character) && !is_excess_mark(character, marks_in_a_row)) {
      stable = stable && is_stable(character);
      out += text.copy(out, position - begin, begin);
    }
  }
  cleaned.resize(out - first - (out[-1] == ' ' ? 1 : 0));
  if (!stable) return composed(cleaned);
  return cleaned;
}

bool is_blank(std::string_view text) {
  for (size_t position = 0; position < text.size();) {
    const char32_t character = next_character(text, position);
    if (character == not_a_character || is_visible(character)) return false;
  }
  return true;
}

}  // namespace heed
