#include "server/batcher.hpp"

#include <algorithm>
#include <chrono>
#include <stdexcept>
#include <utility>

#include "server/threads.hpp"

namespace heed {
namespace {

size_t weight_of(const SourceLine& line) {
  constexpr size_t bytes_of_a_long_sentence = 512;
  return 1 + line.text.size() / bytes_of_a_long_sentence;
}

}  // namespace

Batcher::Batcher(const TextTranslator& translator, const DecodeOptions& options)
    : translator_(translator),
      options_(options),
      batch_weight_(128 * translator.threads()),
      worker_(start_server_thread([this] { work(); })) {}

Batcher::~Batcher() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  arrived_.notify_one();
  worker_.join();
}

std::vector<TranslatedLine> Batcher::translate(std::span<const SourceLine> lines, int n_best,
                                               const WantedCheck& check_wanted) {
  std::vector<TranslatedLine> results;
  for (auto line = lines.begin(); line != lines.end();) {
    const auto job = std::make_shared<Job>();
    job->n_best = n_best;
    do {
      job->weight += weight_of(*line);
      job->lines.push_back(*line++);
    } while (line != lines.end() && job->weight + weight_of(*line) <= batch_weight_);
    await(job, check_wanted);
    std::ranges::move(job->translations, std::back_inserter(results));
  }
  return results;
}

std::vector<PairAttention> Batcher::attend(const SourceLine& line, const WantedCheck& check_wanted) {
  const auto job = std::make_shared<Job>();
  job->lines = {line};
  job->wants_attention = true;
  await(job, check_wanted);
  return std::move(job->attention);
}

void Batcher::await(const std::shared_ptr<Job>& job, const WantedCheck& check_wanted) {
  check_wanted();
  std::future<void> done = job->done.get_future();
  {
    const std::scoped_lock lock(mutex_);
    waiting_.push_back(job);
    if (waiting_.size() >= wake_at_) arrived_.notify_one();
  }
  try {
    while (done.wait_for(glance) != std::future_status::ready) check_wanted();
  } catch (...) {
    job->abandoned = true;
    const std::scoped_lock lock(mutex_);
    std::erase(waiting_, job);
    throw;
  }
  done.get();
}

void Batcher::work() {
  size_t expected_jobs = 1;
  for (Jobs batch; !(batch = take_batch(expected_jobs)).empty();) {
    try {
      run(batch);
    } catch (...) {
      for (const auto& job : batch) job->done.set_exception(std::current_exception());
      continue;
    }
    {
      // The callers about to be answered are likely to ask again. A lone one is thus never kept waiting.
      const std::scoped_lock lock(mutex_);
      expected_jobs = batch.size() + waiting_.size();
    }
    for (const auto& job : batch) job->done.set_value();
  }
}

void Batcher::run(const Jobs& batch) const {
  if (Job& job = *batch.front(); job.wants_attention) {
    const TextPair pair{job.lines[0].text, "", 0, job.lines[0].languages};
    job.attention = translator_.attend({&pair, 1}, options_.search);
    return;
  }
  std::vector<SourceLine> lines;
  for (const auto& job : batch) lines.insert(lines.end(), job->lines.begin(), job->lines.end());
  DecodeOptions options = options_;
  options.n_best = batch.front()->n_best;
  options.search.beam = std::max(options.search.beam, options.n_best);
  std::vector<TranslatedLine> results = translator_.translate(lines, options, [&batch](double /*share*/) {
    if (std::ranges::all_of(batch, [](const auto& job) { return job->abandoned.load(); })) {
      throw std::runtime_error("nobody waits for this batch");
    }
  });
  auto next = std::make_move_iterator(results.begin());
  for (const auto& job : batch) {
    const auto first = std::exchange(next, next + std::ssize(job->lines));
    job->translations.assign(first, next);
  }
}

Batcher::Jobs Batcher::take_batch(size_t expected_jobs) {
  constexpr std::chrono::milliseconds lull(2);
  std::unique_lock lock(mutex_);
  const auto enough = [&] { return closing_ || waiting_.size() >= wake_at_; };
  do {
    wake_at_ = 1;
    arrived_.wait(lock, enough);
    // More are awaited only while they keep coming. All may leave again meanwhile.
    wake_at_ = std::min(expected_jobs, batch_weight_);
    for (size_t seen = 0; waiting_.size() > seen && !enough(); arrived_.wait_for(lock, lull, enough))
      seen = waiting_.size();
  } while (waiting_.empty() && !closing_);

  // A huge line has a batch to itself, so that the work on it can stop without costing the others theirs.
  const auto can_share = [this](const Job& job) { return !job.wants_attention && job.weight <= batch_weight_; };
  Jobs batch;
  size_t weight = 0;
  for (auto job = waiting_.begin(); job != waiting_.end() && weight < batch_weight_;) {
    if (!batch.empty() && !(can_share(*batch[0]) && can_share(**job) && (*job)->n_best == batch[0]->n_best)) {
      ++job;
      continue;
    }
    weight += (*job)->weight;
    batch.push_back(std::move(*job));
    job = waiting_.erase(job);
  }
  return batch;
}

}  // namespace heed
