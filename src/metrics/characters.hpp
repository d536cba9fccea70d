#pragma once

#include <string>
#include <string_view>
#include <vector>

/// These treat text as Python does, since sacreBLEU's scores depend on Python's white space and case rules.
namespace heed::characters {

/// Gives code points, in lower case if asked. A byte that is not UTF-8 becomes a character that equals only itself.
std::u32string decode(std::string_view text, bool lowercase = false);

bool is_space(char32_t c);
bool is_letter(char32_t c);
bool is_number(char32_t c);
bool is_punctuation(char32_t c);
bool is_symbol(char32_t c);
/// Punctuation is the 32 printable ASCII characters that are neither letters nor digits.
bool is_ascii_mark(char32_t c);

std::u32string_view trim_start(std::u32string_view text);
std::u32string_view trim_end(std::u32string_view text);
std::vector<std::u32string_view> split(std::u32string_view text);

}  // namespace heed::characters
