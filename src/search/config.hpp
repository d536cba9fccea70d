#pragma once

#include <cstdint>

namespace heed {

struct SamplingConfig {
  /// Draw each token at random in place of searching.
  bool enabled = false;
  float temperature = 1;
  /// Draw from the k likeliest tokens only. 0: from all.
  int top_k = 0;
  /// Draw from the fewest likeliest tokens that together reach this probability.
  float top_p = 1;
  uint64_t seed = 1;
};

struct SearchConfig {
  int beam = 5;
  /// score = log-probability / length ^ length_penalty, the end-of-sentence token included in both.
  float length_penalty = 1;
  /// An output ends at max_length_ratio * source pieces + max_length_extra pieces.
  float max_length_ratio = 2;
  int max_length_extra = 10;
  /// No n-gram of this many pieces comes twice. 0: no blocking.
  int no_repeat_ngram = 0;
  SamplingConfig sampling;
};

}  // namespace heed
