#include "server/batcher.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

namespace heed {

Batcher::Batcher(const TextTranslator& translator, const DecodeOptions& options)
    : translator_(translator),
      options_(options),
      batch_lines_(128 * translator.threads()),
      worker_([this] { work(); }) {}

Batcher::~Batcher() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  arrived_.notify_one();
  worker_.join();
}

std::vector<TranslatedLine> Batcher::translate(std::span<const SourceLine> lines, int n_best) {
  std::vector<TranslatedLine> results;
  for (size_t first = 0; first < lines.size(); first += batch_lines_) {
    std::unique_lock lock(mutex_);
    waiting_.push_back({lines.subspan(first, std::min(batch_lines_, lines.size() - first)), n_best, {}});
    auto result = waiting_.back().result.get_future();
    if (waiting_.size() >= wake_at_) arrived_.notify_one();
    lock.unlock();
    std::ranges::move(result.get(), std::back_inserter(results));
  }
  return results;
}

void Batcher::work() {
  size_t expected_jobs = 1;
  for (std::vector<Job> batch; !(batch = take_batch(expected_jobs)).empty();) {
    std::vector<SourceLine> lines;
    for (const Job& job : batch) lines.insert(lines.end(), job.lines.begin(), job.lines.end());
    DecodeOptions options = options_;
    options.n_best = batch.front().n_best;
    options.search.beam = std::max(options.search.beam, options.n_best);
    std::vector<TranslatedLine> results;
    try {
      results = translator_.translate(lines, options);
    } catch (...) {
      for (Job& job : batch) job.result.set_exception(std::current_exception());
      continue;
    }
    {
      // The callers about to be answered are likely to ask again. A lone one is thus never kept waiting.
      const std::scoped_lock lock(mutex_);
      expected_jobs = batch.size() + waiting_.size();
    }
    auto next = std::make_move_iterator(results.begin());
    for (Job& job : batch) {
      const auto first = std::exchange(next, next + std::ssize(job.lines));
      job.result.set_value(std::vector<TranslatedLine>(first, next));
    }
  }
}

std::vector<Batcher::Job> Batcher::take_batch(size_t expected_jobs) {
  constexpr std::chrono::milliseconds lull(2);
  std::unique_lock lock(mutex_);
  const auto enough = [&] { return closing_ || waiting_.size() >= wake_at_; };
  wake_at_ = 1;
  arrived_.wait(lock, enough);
  // More are awaited only while they keep coming.
  wake_at_ = std::min(expected_jobs, batch_lines_);
  for (size_t seen = 0; waiting_.size() > seen && !enough(); arrived_.wait_for(lock, lull, enough))
    seen = waiting_.size();

  std::vector<Job> batch;
  size_t lines = 0;
  for (auto job = waiting_.begin(); job != waiting_.end() && lines < batch_lines_;) {
    if (!batch.empty() && job->n_best != batch.front().n_best) {
      ++job;
      continue;
    }
    lines += job->lines.size();
    batch.push_back(std::move(*job));
    job = waiting_.erase(job);
  }
  return batch;
}

}  // namespace heed
