#pragma once

#include <string>
#include <string_view>

#include "tokenizer/tokenizer.hpp"

namespace heed {

/// Takes cleaned text, and drops the invisible characters that the vocabulary lacks. A ligature, quote or dash that it
/// lacks becomes one that it has.
std::string with_known_characters(std::string_view text, const Tokenizer& tokenizer);

/// These two are invisible, but they are spelling in Persian and in Indian scripts.
constexpr bool is_joiner(char32_t character) { return character == 0x200C || character == 0x200D; }

}  // namespace heed
