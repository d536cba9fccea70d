#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "data/pairs.hpp"
#include "io/text_stream.hpp"

namespace heed {

/// JSON and XML nested deeper than this are refused.
constexpr int deepest_nesting = 64;

/// A file of pairs that has been opened, and at most peeked at. The stream unpacks and decodes it.
struct PairFile {
  std::unique_ptr<TextStream> stream;
  CorpusConfig config;
  Languages languages;
  /// This is off when a file is read for the second time, so that nothing is logged twice.
  bool notices = true;
};

/// Passes each of the file's pairs to `sink`, in order. A fault throws InputError with the file's name and the line.
using PairReader = void(PairFile file, const PairSink& sink);

/// Tells from a file's first bytes, as TextStream::peek gives them but trimmed, whether it has a format.
using FormatTest = bool(std::string_view head);

struct CorpusFormat {
  /// A corpus's `format` key takes this name.
  std::string_view name;
  /// Each is in lower case, with its dot. A file's name may have an ending such as ".gz" after it.
  std::vector<std::string_view> extensions;
  PairReader* read;
  /// This is optional, and is tried only if neither the config nor the extension gives a format.
  FormatTest* recognises = nullptr;
};

/// Returns the registry. A test may add to it, before any corpus is read.
std::vector<CorpusFormat>& corpus_formats();

std::vector<std::string_view> corpus_format_names();

/// Returns null if no format has the ending.
const CorpusFormat* format_by_extension(const Path& path);

/// Reads `file` in the format that its config, its extension or its first bytes show, in that order, and otherwise as
/// a table.
void read_pair_file(PairFile file, const PairSink& sink);

}  // namespace heed
