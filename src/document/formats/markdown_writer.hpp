#pragma once

#include <string>
#include <string_view>

#include "document/passage.hpp"

namespace heed {

/// These are the extensions of CommonMark that heed reads, as MD4C's flags.
extern const unsigned markdown_extensions;

/// Writes a passage's translation, whose markup holds its own Markdown as its text. What could be read as markup is
/// escaped. If the result would still not have the source's links, it is empty, and the passage keeps its source.
std::string write_markdown(Passage& passage);

}  // namespace heed
