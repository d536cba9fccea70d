#pragma once

#include <string_view>

namespace heed {

/// Returns the usual value of a gettext header's Plural-Forms for a language, or "" if it is not known here.
std::string_view plural_rule(std::string_view language);

}  // namespace heed
