#pragma once

#include "config/effort.hpp"

// The defaults that decide how large a model is.
namespace heed {

/// Unless `tokenizer.size` is given. It goes by the corpus alone, so that all models of one corpus can form an
/// ensemble.
void fit_vocabulary(Config& config, const CorpusSize& corpus);

/// Under a time budget, and unless a key of the model's shape is given: the largest model that the time can train and
/// the corpus can fill.
void fit_size(Config& config, const CorpusSize& corpus, int threads);

/// Makes fit_size() leave the model as it is.
void keep_size(Config& config);

}  // namespace heed
