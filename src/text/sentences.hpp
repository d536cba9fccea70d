#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace heed {

/// Returns the sentences of a cleaned line, as views into it. Only the single spaces between them are left out.
/// `language` is a code such as "de", or empty; it adds that language's abbreviations and ordinal numbers.
std::vector<std::string_view> split_sentences(std::string_view line, std::string_view language = {});

/// Joins translated sentences with a space, or with none where Chinese or Japanese meet. Skips empty ones.
std::string join_sentences(std::span<const std::string> sentences);

}  // namespace heed
