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
  /// Where it starts in its file, from 1.
  int64_t line = 0;
};

/// May move from the pair.
using PairSink = std::function<void(TextPair&)>;

/// Streams a corpus of any format through `sink`, reading each file once. Faults throw InputError.
/// With `notices`, logs which columns it chose and what it left out.
void read_pairs(const CorpusConfig& corpus, const Languages& languages, const PairSink& sink, bool notices = true);

/// The corpora one after another, as a validation or test set: weights play no part. Refuses a corpus with no pair.
std::vector<TextPair> read_pairs(const std::vector<CorpusConfig>& corpora, const Languages& languages);

/// Its file or files, for messages.
std::string corpus_name(const CorpusConfig& corpus);

}  // namespace heed
