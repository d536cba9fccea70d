#pragma once

#include <memory>

#include "data/pairs.hpp"
#include "io/text_stream.hpp"

namespace heed {

/// JSON and XML nested deeper than this are refused.
constexpr int deepest_nesting = 64;

/// A file of pairs that has been opened, and at most peeked at.
struct PairFile {
  std::unique_ptr<TextStream> stream;
  CorpusConfig config;
  Languages languages;
  /// Off when a file is read for the second time.
  bool notices = true;
};

/// TSV or CSV, as config.format says; if it says neither, whichever fits.
void read_table(PairFile file, const PairSink& sink);
void read_json_lines(PairFile file, const PairSink& sink);
void read_tmx(PairFile file, const PairSink& sink);
void read_po(PairFile file, const PairSink& sink);

}  // namespace heed
