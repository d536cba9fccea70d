#pragma once

#include <re2/re2.h>

#include <array>
#include <optional>
#include <string_view>

#include "text/words.hpp"

namespace heed {

/// Finds the first match at or after `from`. It gives the first group if the pattern has one, and else the whole.
inline std::optional<Stretch> find_match(const re2::RE2& pattern, std::string_view text, size_t from = 0) {
  std::array<re2::StringPiece, 2> groups;
  const int wanted = pattern.NumberOfCapturingGroups() > 0 ? 1 : 0;
  if (!pattern.Match({text.data(), text.size()}, from, text.size(), re2::RE2::UNANCHORED, groups.data(), wanted + 1))
    return std::nullopt;
  const size_t begin = groups[wanted].data() - text.data();
  return Stretch{begin, begin + groups[wanted].size()};
}

/// Counts the bytes of a match at the start of `text`. It is 0 if there is none.
inline size_t leading_match(const re2::RE2& pattern, std::string_view text) {
  re2::StringPiece rest(text.data(), text.size());
  return re2::RE2::Consume(&rest, pattern) ? text.size() - rest.size() : 0;
}

}  // namespace heed
