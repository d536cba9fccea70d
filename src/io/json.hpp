#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>
#include <string_view>

// Only sources that walk a document include <nlohmann/json.hpp>, which is slow to compile.
namespace heed {

using Json = nlohmann::json;
/// Results and records use this type, which keeps keys in the order that they were set.
using OrderedJson = nlohmann::ordered_json;

inline constexpr int max_json_depth = 32;

/// Accepts comments. Refuses bad syntax, repeated keys and deep nesting, with `name` and the line.
Json parse_json(std::string_view text, std::string_view name);
/// Refuses the same, and builds nothing.
void check_json(std::string_view text, std::string_view name);

/// Prints on one line, unless `indented`. A number that is not finite becomes null, and a byte that is not UTF-8, as a
/// path may hold, becomes U+FFFD.
std::string json_text(const OrderedJson& value, bool indented = false);

/// Quotes and escapes `text` as a JSON string.
std::string json_string(std::string_view text);
/// Undoes that for a valid one.
std::string json_unquoted(std::string_view quoted);

/// Prints the start of a value, for a message.
std::string json_excerpt(const Json& value);

}  // namespace heed
