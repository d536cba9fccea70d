#include "text/clean.hpp"

#include <utf8proc.h>

#include <cstdlib>
#include <memory>
#include <utility>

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

std::string clean(std::string_view text, bool keeps_no_break_spaces) {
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
    const bool is_kept = keeps_no_break_spaces && is_no_break_space(character) && out != first && out[-1] != ' ' &&
                         position < text.size() && is_visible(first_character(text.substr(position)));
    if (is_spacing(character) && !is_kept) {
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

}  // namespace

std::string clean_text(std::string_view text) { return clean(text, false); }

std::string clean_target(std::string_view text) { return clean(text, true); }

std::string with_plain_spaces(std::string_view text) {
  const bool has_any = text.find("\u00A0") != std::string_view::npos || text.find("\u202F") != std::string_view::npos;
  return has_any ? clean_text(text) : std::string(text);
}

std::string as_one_line(std::string_view text) {
  std::string line;
  line.reserve(text.size());
  bool space_due = false;
  for (size_t begin = 0, end = 0; begin < text.size(); begin = end) {
    const char32_t character = next_character(text, end);
    if (character == not_a_character) refuse("the text is not valid UTF-8 at its byte {}", end);
    if ((character < ' ' && character != '\t' && !text.substr(begin).starts_with("\x1B[")) ||
        (character >= 0x7F && character < 0xA0) || character == 0x2028 || character == 0x2029) {
      space_due = !line.empty();
    } else if (character != 0xFEFF) {
      if (std::exchange(space_due, false)) line += ' ';
      end == begin + 1 ? line.push_back(text[begin]) : void(line.append(text, begin, end - begin));
    }
  }
  return line;
}

bool is_blank(std::string_view text) {
  for (size_t position = 0; position < text.size();) {
    const char32_t character = next_character(text, position);
    if (character == not_a_character || is_visible(character)) return false;
  }
  return true;
}

}  // namespace heed
