#pragma once

#include <string_view>

#include "nn/attention/formula/formula.hpp"
#include "nn/attention/mask.hpp"

namespace heed {

/// Reads a score's formula for heads that are `dim` wide. docs/formulas.md has the language. A mistake is refused with
/// a message whose last two lines show the text and mark the place.
Formula parse_formula(std::string_view text, Heads heads, int dim);

}  // namespace heed
