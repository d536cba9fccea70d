#pragma once

#include <span>
#include <vector>

#include "base/sequences.hpp"

namespace heed {

/// Returns how many workers share a batch of `tokens`, so that each of `threads` has work.
int worker_count(int tokens, int threads);

/// Shares a batch out among workers, so that each has about the same work, in pieces that bound its memory.
class ShardPlan {
 public:
  /// `source_cost` is the work of a source token, where a target token's is 1.
  ShardPlan(int workers, int shard_tokens, double source_cost);

  void divide(const Batch& batch);

  /// Calls body(pairs) for each of a worker's shards, with their indices in the batch.
  template <typename Body>
  void each_shard(int worker, const Body& body) const {
    const Share& share = shares_[worker];
    size_t first = 0;
    for (const size_t end : share.shard_ends) {
      body(std::span(share.pairs).subspan(first, end - first));
      first = end;
    }
  }

 private:
  struct Share {
    std::vector<int> pairs;
    std::vector<size_t> shard_ends;
    double cost = 0;
  };

  void cut(const Batch& batch, Share& share) const;

  int shard_tokens_;
  double source_cost_;
  std::vector<int> order_;
  std::vector<Share> shares_;
};

}  // namespace heed
