#pragma once

#include <cstdint>

#include "config/config.hpp"

// A run's budget is the first of its limits in steps, epochs and minutes. The estimates here say how much of the corpus
// it will get through. They are rough, because they are needed before there is a tokenizer.
namespace heed {

struct CorpusSize {
  int64_t pairs = 0;
  /// This counts the bytes of the target side as UTF-8.
  int64_t target_bytes = 0;
  /// This counts the distinct characters of both sides.
  int64_t alphabet = 0;
};

/// What defaults are fitted to, besides the config itself.
struct RunFacts {
  CorpusSize corpus;
  /// This counts the threads of all ranks.
  int threads = 1;
  /// See Device::nominal_flops().
  double flops_a_thread = 0;
  /// On either side, 97.5% of the sentences have at most this many pieces. Only Stage::tokenised knows it.
  int long_sentence = 0;
  /// If fine-tuning adds pieces, this is the root mean square of the base model's embeddings, and otherwise 0.
  double embedding_size = 0;
};

bool has_budget(const Config& config);
bool have_same_budget(const Config& one, const Config& other);
/// Removes every limit and counts it as given, so that the caller can set a new budget whole.
void clear_budget(Config& config);

/// All counts of tokens are of the target side.
double tokens_an_epoch(const Config& config, const CorpusSize& corpus);
/// Both are infinite for a run without a budget.
double expected_tokens(const Config& config, const RunFacts& run);
double expected_epochs(const Config& config, const RunFacts& run);

}  // namespace heed
