#pragma once

#include <string_view>
#include <vector>

#include "text/words.hpp"

namespace heed {

/// Cuts text wherever a line may end: at spaces, and between words of a script that has none. The spaces are left out.
std::vector<Stretch> unbreakable_parts(std::string_view text);

/// Fills lines of `width` columns, the first of `first_width`. A part that is longer has a line to itself.
std::vector<std::string_view> wrapped_lines(std::string_view text, int first_width, int width);

}  // namespace heed
