#pragma once

#include <optional>
#include <set>
#include <string>

#include "data/corpus_config.hpp"
#include "data/formats/column_names.hpp"

namespace heed {

/// Holds what a file's path says of its contents, as in "de-en/train.tags.de-en.en" or "deu-eng/dev.src.gz".
struct FileName {
  std::optional<Split> split;
  /// These are the two languages of a name such as "de-en", as standard tags.
  std::optional<Languages> pair;

  /// The last part that names a side gives either its language, as a standard tag, or its role.
  std::string language;
  Side side = Side::none;
  /// This is the path with "*" for that part, so the sides of one corpus share it. It is empty if there is no such
  /// part.
  std::string pattern;

  /// This is true of a vocabulary, and of a document whose lines hold syntax, such as subtitles.
  bool lacks_sentences = false;
};

/// `wanted` has standard tags.
FileName read_file_name(const Path& path, const Languages& wanted);

/// Returns the tag that `file` has in place of the "*" of one of the `patterns`, or nothing. A rare code counts only
/// there, as in "ast.po" beside "de.po".
std::string language_in_place_of(const std::set<std::string>& patterns, const Path& file);

}  // namespace heed
