#pragma once

#include "config/effort.hpp"

namespace heed {

/// Fits the keys that the user left out (see Config::given) to the corpus and the budget. With no budget, sets one.
/// docs/quality.md has the experiments behind the numbers.
void fit_defaults(Config& config, const CorpusSize& corpus, int threads);

}  // namespace heed
