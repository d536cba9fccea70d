#pragma once

#include <vector>

#include "data/corpus_config.hpp"

namespace heed {

struct DataConfig {
  Languages languages;
  std::vector<CorpusConfig> train;
  /// If this is empty, validation pairs are held out of `train`.
  std::vector<CorpusConfig> valid;
  std::vector<CorpusConfig> test;
  /// Training pairs with more pieces than this on either side are dropped.
  int max_length = 256;
  /// So are those where one side has this many times the other's pieces.
  double max_length_ratio = 9;
  /// Tokenised corpora are kept here, or in the user's cache folder if it is empty.
  Path cache;
  /// This text comes before each source sentence.
  std::string source_prefix;

  Languages languages_of(const CorpusConfig& corpus) const { return corpus.languages.or_else(languages); }
};

}  // namespace heed
