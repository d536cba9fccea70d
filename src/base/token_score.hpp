#pragma once

#include <span>

namespace heed {

struct TokenScore {
  int token;
  float log_probability;
};

/// Puts `entry` in its place in `best`, which is sorted with the best first and is not empty, and drops the last. Among
/// equals, the one that came first stays ahead.
inline void keep_if_better(std::span<TokenScore> best, TokenScore entry) {
  size_t at = best.size() - 1;
  if (!(entry.log_probability > best[at].log_probability)) return;
  for (; at > 0 && entry.log_probability > best[at - 1].log_probability; --at) best[at] = best[at - 1];
  best[at] = entry;
}

}  // namespace heed
