#include "translate/workers.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <numeric>

namespace heed {

std::vector<std::vector<int>> plan_batches(std::span<const int> lengths, BatchLimits limits, int threads,
                                           const std::vector<bool>& apart) {
  const auto is_apart = [&](int index) { return !apart.empty() && apart[index]; };
  std::vector<int> order(lengths.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](int left, int right) {
    return std::pair(is_apart(left), lengths[left]) > std::pair(is_apart(right), lengths[right]);
  });
  const int64_t total = std::accumulate(lengths.begin(), lengths.end(), int64_t{0});
  const int64_t share = (total + threads - 1) / threads;

  std::vector<std::vector<int>> batches;
  int64_t pieces = 0;
  for (const int index : order) {
    if (batches.empty() || std::ssize(batches.back()) == limits.sentences || pieces + lengths[index] > limits.pieces ||
        pieces + lengths[index] / 2 >= share || is_apart(index) != is_apart(batches.back()[0])) {
      batches.emplace_back();
      pieces = 0;
    }
    batches.back().push_back(index);
    pieces += lengths[index];
  }
  return batches;
}

Workers::Workers(std::vector<const InferenceModel*> models, int threads)
    : models_(std::move(models)),
      thread_pool_(threads),
      // While one batch is on a card, the host prepares the other. More would only make the batches smaller.
      searchers_(models_[0]->device().is_card() ? std::min(threads, 2) : threads) {}

void Workers::for_each(size_t count, const std::function<void(size_t)>& job) {
  constexpr size_t at_a_time = 32;
  share_out(count, at_a_time, thread_pool_.size(), [&](int /*member*/, size_t index) { job(index); });
}

void Workers::for_each_batch(std::span<const int> lengths, BatchLimits limits, const BatchJob& job,
                             const ProgressCallback& on_progress, const std::vector<bool>& apart) {
  const int lanes = static_cast<int>(searchers_.size());
  const bool joint = 2 * std::ssize(lengths) <= lanes;
  const auto batches = plan_batches(lengths, limits, joint ? 1 : lanes, apart);
  if (joint) {
    const int threads = thread_pool_.size();
    for (const auto& batch : batches) job(searcher(joint_searcher_, threads), batch);
    return;
  }
  const double total = std::accumulate(lengths.begin(), lengths.end(), 0.0);
  double done = 0;
  std::mutex progress_mutex;
  share_out(batches.size(), 1, lanes, [&](int member, size_t number) {
    job(searcher(searchers_[member], 1), batches[number]);
    if (!on_progress) return;
    const std::scoped_lock lock(progress_mutex);
    for (const int index : batches[number]) done += lengths[index];
    on_progress(done / total);
  });
}

void Workers::share_out(size_t count, size_t at_a_time, int members, const std::function<void(int, size_t)>& job) {
  std::atomic<size_t> next = 0;
  const auto work = [&](int member) {
    if (member >= members) return;
    try {
      for (size_t begin = next.fetch_add(at_a_time); begin < count; begin = next.fetch_add(at_a_time)) {
        for (size_t index = begin; index < std::min(begin + at_a_time, count); ++index) job(member, index);
      }
    } catch (...) {
      next = count;
      throw;
    }
  };
  if (count <= at_a_time) {
    work(0);
  } else {
    thread_pool_.run(work);
  }
}

Searcher& Workers::searcher(std::unique_ptr<Searcher>& slot, int threads) const {
  if (!slot) slot = std::make_unique<Searcher>(models_, threads);
  return *slot;
}

}  // namespace heed
