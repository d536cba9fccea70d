#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "base/thread_pool.hpp"
#include "search/searcher.hpp"

namespace heed {

/// One thread at a time tells this the share of the work that is done. It may throw to cancel the rest.
using ProgressCallback = std::function<void(double)>;

struct BatchLimits {
  int sentences;
  int pieces;
};

/// Groups the indices of `lengths` by length. The longest come first, so that the last batches are the cheapest and
/// the threads finish together; and no batch is more than one thread's share. Those that are set in `apart`, which
/// may be empty, share no batch with the others.
std::vector<std::vector<int>> plan_batches(std::span<const int> lengths, BatchLimits limits, int threads,
                                           const std::vector<bool>& apart = {});

/// Keeps threads that each have a Searcher. Only one thread may call it at a time.
class Workers {
 public:
  Workers(std::vector<const InferenceModel*> models, int threads);

  /// Calls job(index) for each index below `count`, on any thread.
  void for_each(size_t count, const std::function<void(size_t)>& job);

  using BatchJob = std::function<void(Searcher&, std::span<const int> indices)>;
  /// Calls `job` on batches of the sentences with these lengths: one batch a thread, or else, if there are too few
  /// sentences to share out, all threads inside the kernels.
  void for_each_batch(std::span<const int> lengths, BatchLimits limits, const BatchJob& job,
                      const ProgressCallback& on_progress, const std::vector<bool>& apart = {});

 private:
  /// Calls job(member, index) on the first `members` threads, and leaves the rest undone once one has thrown.
  void share_out(size_t count, size_t at_a_time, int members, const std::function<void(int, size_t)>& job);
  Searcher& searcher(std::unique_ptr<Searcher>& slot, int threads) const;

  std::vector<const InferenceModel*> models_;
  ThreadPool thread_pool_;
  std::vector<std::unique_ptr<Searcher>> searchers_;
  std::unique_ptr<Searcher> joint_searcher_;
};

}  // namespace heed
