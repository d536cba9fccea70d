#pragma once

#include <string>
#include <string_view>

namespace heed {

constexpr char32_t not_a_character = 0xFFFFFFFF;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// Returns the character at `position`, and moves past it. Bytes that are not UTF-8 give not_a_character, one byte at a
/// time.
char32_t next_character(std::string_view text, size_t& position);
/// Both give not_a_character for empty text.
char32_t first_character(std::string_view text);
char32_t last_character(std::string_view text);

/// Finds the first byte of the character that holds byte `place`.
size_t character_start(std::string_view text, size_t place);

/// Counts the bytes at the start of `bytes` that are whole UTF-8 characters.
size_t valid_utf8_prefix(std::string_view bytes);

/// Control characters count as spacing, as does white space of any kind.
bool is_spacing(char32_t character);
/// Chinese characters, kana and their punctuation count, because they are written without spaces.
bool is_cjk(char32_t character);
/// Those count, and so do the letters of Thai and the other scripts that have no spaces between words.
bool is_unspaced(char32_t character);
/// These are the spaces that French sets before "?" and within numbers.
constexpr bool is_no_break_space(char32_t character) { return character == 0xA0 || character == 0x202F; }

// These hold in every script. A combining mark counts as a letter.
bool is_letter(char32_t character);
bool is_digit(char32_t character);
inline bool is_alphanumeric(char32_t character) { return is_letter(character) || is_digit(character); }
bool has_letters(std::string_view text);

/// Counts columns on a terminal: two for a Chinese character, and none for a combining mark.
int display_width(std::string_view text);

std::string ascii_lowercase(std::string_view text);
/// Removes ASCII white space from both ends.
std::string_view trim(std::string_view text);

}  // namespace heed
