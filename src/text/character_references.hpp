#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace heed {

/// No reference that take_character_reference() accepts has more bytes than this.
constexpr size_t longest_character_reference = 32;

/// Takes a reference such as "&#233;" or "&#xE9;" from the front of `text`, if one is there. Two that make a UTF-16
/// surrogate pair count as one.
std::optional<char32_t> take_character_reference(std::string_view& text);

/// Gives the UTF-8 for a reference's number. A control character, or a number that is no character, gives a space.
std::string referenced_text(char32_t number);

/// Resolves character references and XML's five entities. Any other ampersand is text.
std::string unescaped(std::string_view text);

}  // namespace heed
