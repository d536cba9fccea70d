#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace heed {

/// Shortens each name to the fewest last parts that no other name ends in, such as "a/model" and "b/model" for two long
/// paths. Equal names are told apart by a number.
std::vector<std::string> distinct_endings(std::span<const std::string> names, char separator);

/// Returns a short file name that recalls `name`, in letters and digits that are safe everywhere.
std::string file_name_for(std::string_view name);

}  // namespace heed
