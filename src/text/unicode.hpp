#pragma once

#include <string>
#include <string_view>

namespace heed {

constexpr char32_t not_a_character = 0xFFFFFFFF;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// The character at `position`, which moves past it. Where the bytes are not UTF-8: not_a_character, and one byte on.
char32_t next_character(std::string_view text, size_t& position);
/// Both give not_a_character for empty text.
char32_t first_character(std::string_view text);
char32_t last_character(std::string_view text);

/// How many bytes at the start of `bytes` are whole UTF-8 characters.
size_t valid_utf8_prefix(std::string_view bytes);

/// White space of any kind, or a control character.
bool is_spacing(char32_t character);
/// Chinese characters, kana and their punctuation: what is written without spaces.
bool is_cjk(char32_t character);

/// Columns on a terminal: two for a Chinese character, none for a combining mark.
int display_width(std::string_view text);

std::string ascii_lowercase(std::string_view text);
/// Without ASCII white space at either end.
std::string_view trim(std::string_view text);

}  // namespace heed
