#pragma once

#include <string>

#include "base/os/files.hpp"

namespace heed {

/// Either two aligned files, or one file of pairs.
struct CorpusConfig {
  Path source;
  Path target;
  Path file;
  /// Of `file`: tsv, csv, jsonl, tmx or po. Empty: as its name says.
  std::string format;
  /// Empty: UTF-8, or what a byte-order mark or the format's own declaration says.
  std::string encoding;
  /// A header or field name, or a column number from 1. Empty: found from the header, else the first two.
  std::string source_column;
  std::string target_column;
  /// How many times an epoch sees each pair; fractions sample.
  double weight = 1;
};

struct Languages {
  std::string source;
  std::string target;
};

}  // namespace heed
