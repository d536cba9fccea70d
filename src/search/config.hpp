#pragma once

#include <cstdint>

namespace heed {

struct SamplingConfig {
  /// Each token is drawn at random, and nothing is searched.
  bool enabled = false;
  float temperature = 1;
  /// Only the k likeliest tokens are drawn from. With 0, all are.
  int top_k = 0;
  /// Only the fewest likeliest tokens that together reach this probability are drawn from.
  float top_p = 1;
  uint64_t seed = 1;
};

struct SearchConfig {
  int beam = 5;
  /// The score is log-probability / length ^ length_penalty, and both count the end-of-sentence token.
  float length_penalty = 1;
  /// An output ends at max_length_ratio * source pieces + max_length_extra pieces.
  float max_length_ratio = 2;
  int max_length_extra = 10;
  /// No n-gram of this many pieces comes twice. With 0, nothing is blocked.
  int no_repeat_ngram = 0;
  SamplingConfig sampling;
};

}  // namespace heed
