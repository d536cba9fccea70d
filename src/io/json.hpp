#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>
#include <string_view>

// Only sources that walk a document include <nlohmann/json.hpp>, which is slow to compile.
namespace heed {

using Json = nlohmann::json;

inline constexpr int max_json_depth = 32;

/// Accepts comments. Refuses bad syntax, repeated keys and deep nesting, with `name` and the line.
Json parse_json(std::string_view text, std::string_view name);

/// `text` as a JSON string.
std::string json_string(std::string_view text);

/// The start of a value, for a message.
std::string json_excerpt(const Json& value);

}  // namespace heed
