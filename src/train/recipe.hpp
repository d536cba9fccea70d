#pragma once

#include <cstdint>

#include "store/config.hpp"

namespace heed {

struct CorpusSize {
  int64_t pairs = 0;
  /// UTF-8 bytes of the target side, which are known before any tokenizer is.
  int64_t target_bytes = 0;
};

/// Fits the keys that the user left out (see Config::given) to the corpus and the budget. With no budget, sets one.
void fit_defaults(Config& config, const CorpusSize& corpus, int threads);

}  // namespace heed
