#pragma once

#include <string>

#include "base/os/files.hpp"
#include "text/languages.hpp"

namespace heed {

/// A published corpus often comes in these three parts.
enum class Split { train, valid, test };

/// A corpus is either two aligned files, or one file of pairs. A folder, an archive or a glob may stand for many.
struct CorpusConfig {
  Path source;
  Path target;
  Path file;
  /// This is one of corpus_format_names(). If it is empty, the file's name or first lines decide.
  std::string format;
  /// If this is empty, a byte-order mark or the format's own declaration decides, and UTF-8 is the default.
  std::string encoding;
  /// Each is a header or field name, or a column number from 1. An empty one is guessed.
  std::string source_column;
  std::string target_column;
  /// An epoch sees each pair this many times. A fraction draws a sample.
  double weight = 1;
  /// An empty one stands for that of the data as a whole.
  Languages languages;

  bool gives_a_column() const { return !source_column.empty() || !target_column.empty(); }
};

}  // namespace heed
