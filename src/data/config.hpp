#pragma once

#include <vector>

#include "data/corpus_config.hpp"

namespace heed {

struct DataConfig {
  Languages languages;
  std::vector<CorpusConfig> train;
  /// Empty: held out of `train`.
  std::vector<CorpusConfig> valid;
  std::vector<CorpusConfig> test;
  /// Training pairs with more pieces than this on either side are dropped.
  int max_length = 256;
  /// So are those where one side has this many times the other's pieces.
  double max_length_ratio = 9;
  /// Where tokenised corpora are kept. Empty: the user's cache folder.
  Path cache;
};

}  // namespace heed
