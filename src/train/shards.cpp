#include "train/shards.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace heed {

int worker_count(int tokens, int threads) {
  // With far fewer tokens than this, a worker spends more on its own copy of the gradient than it saves.
  constexpr int good_worker_tokens = 128;
  // A step waits for its slowest worker, so all get about the same number of threads.
  const int threads_each = std::max(threads / std::max(tokens / good_worker_tokens, 1), 1);
  return threads / threads_each;
}

ShardPlan::ShardPlan(int workers, int shard_tokens, double source_cost)
    : shard_tokens_(shard_tokens), source_cost_(source_cost), shares_(workers) {}

void ShardPlan::divide(const Batch& batch) {
  order_.resize(batch.target.count());
  std::iota(order_.begin(), order_.end(), 0);
  std::sort(order_.begin(), order_.end(), [&](int a, int b) {
    return std::pair(-batch.target.length(a), a) < std::pair(-batch.target.length(b), b);
  });
  for (Share& share : shares_) {
    share.pairs.clear();
    share.cost = 0;
  }
  // The longest pairs go first, each to the worker that has least.
  for (const int pair : order_) {
    Share& least = *std::min_element(shares_.begin(), shares_.end(),
                                     [](const Share& a, const Share& b) { return a.cost < b.cost; });
    least.pairs.push_back(pair);
    least.cost += batch.target.length(pair) + source_cost_ * batch.source.length(pair);
  }
  for (Share& share : shares_) cut(batch, share);
}

void ShardPlan::cut(const Batch& batch, Share& share) const {
  const auto size = [&](int pair) { return (batch.source.length(pair) + batch.target.length(pair)) / 2.0; };
  double total = 0;
  for (const int pair : share.pairs) total += size(pair);
  // A little over the limit is better than one more shard.
  const double shards = std::max(1.0, std::ceil(total / shard_tokens_ - 0.25));

  share.shard_ends.clear();
  double taken = 0;
  for (size_t i = 0; i < share.pairs.size(); ++i) {
    taken += size(share.pairs[i]);
    const auto cuts = static_cast<double>(share.shard_ends.size());
    if (i + 1 == share.pairs.size() || taken >= total * (cuts + 1) / shards) share.shard_ends.push_back(i + 1);
  }
}

}  // namespace heed
