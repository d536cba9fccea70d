#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "data/corpus_config.hpp"

// These compare the languages that a file declares with those that the config wants.
namespace heed {

/// Returns 3 for the same tag, 2 if one only adds a region or script, 1 for two varieties of a language, and else 0.
int language_closeness(std::string_view first, std::string_view second);

/// Tells whether the two are surely different languages. An empty name, or a word such as "any", contradicts none.
bool languages_contradict(std::string_view first, std::string_view second);

/// Warns if the two name different regions or scripts of one language, as "zh_TW" and "zh-CN" do.
void warn_of_other_variety(const std::string& file, std::string_view declared, std::string_view wanted);

enum class Direction { forward, reversed };

/// Returns the way to read pairs of the `declared` languages, or nothing if neither way gives the `wanted` ones.
std::optional<Direction> direction_for(const Languages& declared, const Languages& wanted);

}  // namespace heed
