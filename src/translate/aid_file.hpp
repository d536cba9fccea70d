#pragma once

#include <string>

#include "base/error.hpp"
#include "data/pairs.hpp"

namespace heed {

/// Names a glossary or a memory.
struct AidFile {
  Path path;
  /// This is for a file that is not plainly Unicode.
  std::string encoding;

  void read(const Languages& languages, const PairSink& sink) const {
    try {
      read_pairs({.file = path, .encoding = encoding}, languages, sink);
    } catch (const InputError& error) {
      // The readers' cures are keys of a corpus, which such a file does not have.
      const std::string_view message = error.what();
      if (message.find("_column") == std::string_view::npos && message.find("format") == std::string_view::npos) throw;
      refuse(
          "{}. For a glossary or a memory, save a table whose first row names the languages of its columns, such as en "
          "and de",
          message);
    }
  }
};

}  // namespace heed
