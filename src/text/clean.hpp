#pragma once

#include <string>
#include <string_view>

namespace heed {

/// Returns text as a model sees it: in NFC, with one space for each run of white space or control characters, none at
/// the ends, and no zero-width spaces or byte-order marks. Throws InputError on bad UTF-8.
std::string clean_text(std::string_view text);

/// Cleans a target, in which a lone no-break space stays as it is.
std::string clean_target(std::string_view text);
/// Turns the result of clean_target into that of clean_text.
std::string with_plain_spaces(std::string_view text);

/// Returns text that is fit to be copied into one line of output. Byte-order marks are dropped. A control character
/// becomes a space, or at either end nothing, unless it is a tab or begins a terminal's escape sequence.
std::string as_one_line(std::string_view text);

/// Tells whether clean_text would leave nothing.
bool is_blank(std::string_view text);

}  // namespace heed
