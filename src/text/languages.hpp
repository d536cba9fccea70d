#pragma once

#include <string>
#include <string_view>

namespace heed {

/// One spelling for a language's tag or name: "EN_us", "eng-US" and "English" give "en-us", "en-us" and "en".
std::string language_tag(std::string_view name);

/// Whether `name` is the tag or name of a language that is known here.
bool is_language(std::string_view name);

/// The English name, such as "German" for "de-AT". For a language that is not known here, `name` itself.
std::string language_name(std::string_view name);

/// 2 for the same tag; 1 if one only adds a region or script to the other, as "en-US" does to "en"; else 0.
int language_match(std::string_view first, std::string_view second);

}  // namespace heed
