#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "data/corpus_config.hpp"

namespace heed {

/// Both sides are valid UTF-8, and not yet cleaned. Either may be blank.
struct TextPair {
  std::string source;
  std::string target;
  /// The pair starts on this line of its file, counting from 1.
  int64_t line = 0;
  /// These are the languages that its corpus names for itself.
  Languages languages;
};

/// A sink may move from the pair.
using PairSink = std::function<void(TextPair&)>;

/// Streams a corpus of any format through `sink`, reading each file once. Faults throw InputError.
/// With `notices`, logs the first pair, which columns it chose and what it left out. `split` picks among the files of a
/// folder or an archive.
void read_pairs(const CorpusConfig& corpus, const Languages& languages, const PairSink& sink, bool notices = true,
                Split split = Split::train);

/// Reads the corpora one after another, as a validation or test set, so weights are ignored. Refuses a corpus with no
/// pair.
std::vector<TextPair> read_pairs(const std::vector<CorpusConfig>& corpora, const Languages& languages, Split split);

/// Names the file or files, for messages.
std::string corpus_name(const CorpusConfig& corpus);

}  // namespace heed
