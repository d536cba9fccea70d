#pragma once

#include <string>
#include <string_view>

#include "metrics/metric.hpp"

namespace heed {

enum class BleuTokenizer { v13a, zh, character, intl, none };

/// The names are 13a, zh, char, intl and none.
std::string_view to_string(BleuTokenizer tokenizer);
/// Throws InputError, listing the names, for an unknown one.
BleuTokenizer parse_bleu_tokenizer(std::string_view name);

/// Picks `zh` for Chinese references, `char` for any other script without spaces between words, and otherwise `13a`.
/// The caller gives the notice.
BleuTokenizer suitable_bleu_tokenizer(const References& references);

/// Returns the line with white space between its tokens.
std::u32string separate_tokens(std::u32string_view line, BleuTokenizer tokenizer);

}  // namespace heed
