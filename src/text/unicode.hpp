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

/// Counts the bytes at the start of `bytes` that are whole UTF-8 characters.
size_t valid_utf8_prefix(std::string_view bytes);

/// Control characters count as spacing, as does white space of any kind.
bool is_spacing(char32_t character);
/// Chinese characters, kana and their punctuation count, because they are written without spaces.
bool is_cjk(char32_t character);

/// Counts columns on a terminal: two for a Chinese character, and none for a combining mark.
int display_width(std::string_view text);

std::string ascii_lowercase(std::string_view text);
/// Removes ASCII white space from both ends.
std::string_view trim(std::string_view text);

}  // namespace heed
