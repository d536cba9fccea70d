#pragma once

#include <cstdint>

#include "config/config.hpp"

// How much of the corpus a budget will get through, as far as that can be told before there is a tokenizer.
namespace heed {

struct CorpusSize {
  int64_t pairs = 0;
  /// UTF-8 bytes of the target side.
  int64_t target_bytes = 0;
  /// Distinct characters, over both sides.
  int64_t alphabet = 0;
};

/// Target tokens.
double tokens_an_epoch(const Config& config, const CorpusSize& corpus);

/// The target tokens that a run will train on. Infinite if it has no budget.
double expected_tokens(const Config& config, const CorpusSize& corpus, int threads);

}  // namespace heed
