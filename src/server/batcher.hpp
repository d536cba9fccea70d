#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <future>
#include <memory>
#include <mutex>
#include <span>
#include <thread>
#include <vector>

#include "server/request.hpp"
#include "translate/translator.hpp"

namespace heed {

/// Joins the lines of concurrent callers into batches, which translate much faster than lines do one by one. The model
/// runs on this object's thread alone, since each thread that ran it would start helpers of its own.
class Batcher {
 public:
  /// `translator` must outlive this.
  Batcher(const TextTranslator& translator, const DecodeOptions& options);
  ~Batcher();
  Batcher(const Batcher&) = delete;
  Batcher& operator=(const Batcher&) = delete;

  /// Waits for the result, or until `check_wanted` throws, which stops the work. A long request is sent in slices, so
  /// that other callers get their turns.
  std::vector<TranslatedLine> translate(std::span<const SourceLine> lines, int n_best, const WantedCheck& check_wanted);
  /// Waits likewise for the attention over one sentence and its translation.
  std::vector<PairAttention> attend(const SourceLine& line, const WantedCheck& check_wanted);

 private:
  /// The worker shares a job with its caller, who may leave first.
  struct Job {
    std::vector<SourceLine> lines;
    /// This counts the lines, and a long one as several.
    size_t weight = 0;
    int n_best = 1;
    bool wants_attention = false;
    std::atomic<bool> abandoned = false;
    std::vector<TranslatedLine> translations;
    std::vector<PairAttention> attention;
    std::promise<void> done;
  };
  using Jobs = std::vector<std::shared_ptr<Job>>;

  void await(const std::shared_ptr<Job>& job, const WantedCheck& check_wanted);
  void work();
  void run(const Jobs& batch) const;
  /// Returns no jobs once the batcher closes.
  Jobs take_batch(size_t expected_jobs);

  const TextTranslator& translator_;
  DecodeOptions options_;
  size_t batch_weight_;
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::deque<std::shared_ptr<Job>> waiting_;
  /// The worker sleeps until this many jobs wait.
  size_t wake_at_ = 1;
  bool closing_ = false;
  std::thread worker_;
};

}  // namespace heed
