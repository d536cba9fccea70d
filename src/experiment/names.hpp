#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace heed {

/// For each of `names`, the fewest last parts that no other name ends in: "a/model" and "b/model" of two long paths.
/// Equal names are told apart by a number.
std::vector<std::string> distinct_endings(std::span<const std::string> names, char separator);

/// A short file name that recalls `name`, in letters and digits that are safe everywhere.
std::string file_name_for(std::string_view name);

}  // namespace heed
