#pragma once

#include <string_view>
#include <vector>

namespace heed {

/// Returns the sentences of a line, as views into it. Only the spaces around them are left out. `language` is a code
/// such as "de", or empty; it adds that language's abbreviations and ordinal numbers.
std::vector<std::string_view> split_sentences(std::string_view line, std::string_view language = {});

/// Tells whether two sentences need a space between them, which they do unless Chinese or Japanese meet.
bool needs_space_between(std::string_view first, std::string_view second);

}  // namespace heed
