#pragma once

#include <string>

namespace heed {

/// Matches one name against `*`, `?` and `[...]` as the shell does, so a leading dot must be spelt out.
bool matches_wildcards(const std::string& pattern, const std::string& name);

}  // namespace heed
