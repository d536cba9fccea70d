#pragma once

#include <string>
#include <string_view>

namespace heed {

/// Returns text as a model sees it: in NFC, with one space for each run of white space or control characters, none at
/// the ends, and no zero-width spaces or byte-order marks. Throws InputError on bad UTF-8.
std::string clean_text(std::string_view text);

/// Tells whether clean_text would leave nothing.
bool is_blank(std::string_view text);

}  // namespace heed
