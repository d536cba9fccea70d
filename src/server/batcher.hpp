#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <span>
#include <thread>
#include <vector>

#include "translate/translator.hpp"

namespace heed {

/// Joins the lines of concurrent callers into batches, which translate much faster than lines do one by one.
class Batcher {
 public:
  /// `translator` must outlive this.
  Batcher(const TextTranslator& translator, const DecodeOptions& options);
  ~Batcher();
  Batcher(const Batcher&) = delete;
  Batcher& operator=(const Batcher&) = delete;

  /// Waits for the result. A long request is sent in slices, so that other callers get their turns.
  std::vector<TranslatedLine> translate(std::span<const SourceLine> lines, int n_best);

 private:
  struct Job {
    std::span<const SourceLine> lines;
    int n_best;
    std::promise<std::vector<TranslatedLine>> result;
  };

  void work();
  /// Returns no jobs once the batcher closes.
  std::vector<Job> take_batch(size_t expected_jobs);

  const TextTranslator& translator_;
  DecodeOptions options_;
  size_t batch_lines_;
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::deque<Job> waiting_;
  /// The worker sleeps until this many jobs wait.
  size_t wake_at_ = 1;
  bool closing_ = false;
  std::thread worker_;
};

}  // namespace heed
