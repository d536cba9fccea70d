#include "experiment/runner.hpp"

#include <algorithm>
#include <mutex>
#include <numeric>

#include "base/log.hpp"
#include "base/progress_bar.hpp"
#include "train/memory.hpp"

namespace heed {
namespace {

/// One progress bar for all runs. Any thread may call it.
class Scoreboard {
 public:
  Scoreboard(size_t runs, const ProgressCallback& on_progress)
      : shares_(runs), on_progress_(on_progress), bar_(!on_progress) {}

  void advance(size_t run, double share) {
    const std::scoped_lock lock(mutex_);
    shares_[run] = share;
    const double done = std::reduce(shares_.begin(), shares_.end()) / static_cast<double>(shares_.size());
    if (on_progress_) on_progress_(done);
    if (!bar_.due() || done == 0) return;
    bar_.draw(done, fmt::format("{} runs, about {} left", shares_.size(),
                                format_duration(clock_.seconds() * (1 / done - 1))));
  }

 private:
  std::mutex mutex_;
  std::vector<double> shares_;
  const ProgressCallback& on_progress_;
  ProgressBar bar_;
  Stopwatch clock_;
};

class TrialRunner {
 public:
  TrialRunner(std::vector<const Trial*> trials, const CompareOptions& options, const ExperimentOptions& experiment)
      : trials_(std::move(trials)),
        options_(options),
        stop_(experiment.stop),
        scoreboard_(trials_.size(), experiment.on_progress) {}

  bool stopped() const { return stop_ != nullptr && *stop_; }

  /// Trains the trials from `first` up to `end`, `lanes` at a time.
  void run_wave(size_t first, size_t end, int lanes) {
    std::atomic<size_t> next = first;
    ThreadPool(lanes).run([&](int lane) {
      const int threads = std::max(thread_share(lane, lanes, options_.threads), 1);
      try {
        const Device& device = named_device(options_.device, lane);
        for (size_t index = next++; index < end && !stopped(); index = next++) run_one(index, device, threads);
      } catch (...) {
        // What fails one run, such as a full disk, would fail the rest.
        next = end;
        throw;
      }
    });
  }

 private:
  void run_one(size_t index, const Device& device, int threads) {
    const Trial& trial = *trials_[index];
    log::info("training {} ({} of {}) in {}", trial.name(), index + 1, trials_.size(), trial.folder().string());
    const auto on_progress = [&](const TrainingProgress& now) {
      if (now.phase == TrainingProgress::Phase::training) scoreboard_.advance(index, now.share_done);
      if (now.logged) log::info("step {}: loss {:.3f}, {:.0f} tokens/s", now.step, now.loss, now.tokens_a_second);
    };
    const TrialRecord record =
        trial.advance({.device = &device, .threads = threads, .stop = stop_, .on_progress = on_progress});
    scoreboard_.advance(index, 1);
    if (record.state == TrialRecord::State::diverged) log::warn("{}: {}", trial.name(), record.failure);
    if (record.state != TrialRecord::State::finished) return;
    log::info("{}: validation BLEU {:.2f} after {}", trial.name(), record.best.bleu, format_duration(record.seconds));
  }

  std::vector<const Trial*> trials_;
  const CompareOptions& options_;
  const std::atomic<bool>* stop_;
  Scoreboard scoreboard_;
};

// Returns how many of `runs` runs, of `bytes` each, can train side by side.
int lane_count(size_t runs, double bytes, const CompareOptions& options, EqualBudget equal) {
  // Runs against the clock must all have the same machine.
  if (equal == EqualBudget::minutes) return 1;
  if (options.device != "cpu") return static_cast<int>(std::min<size_t>(runs, count_devices(options.device)));
  const double fitting =
      std::min({static_cast<double>(runs), static_cast<double>(options.threads), memory_limit() / bytes});
  return std::max(static_cast<int>(fitting), 1);
}

}  // namespace

bool run_trials(const std::vector<Trial>& trials, const CompareOptions& shared, const ExperimentOptions& options) {
  std::vector<const Trial*> waiting;
  double bytes = 1;
  for (const Trial& trial : trials) {
    const bool is_repeated = std::ranges::count(waiting, trial.folder(), &Trial::folder) > 0;
    if (is_repeated || trial.record().state != TrialRecord::State::unfinished) continue;
    waiting.push_back(&trial);
    bytes = std::max(bytes, trial.candidate().bytes);
  }
  if (waiting.empty()) return true;
  if (options.on_training) options.on_training();

  const size_t count = waiting.size();
  const int lanes = lane_count(count, bytes, shared, options.equal);
  // The runs left over get more threads each, so that no core idles at the end.
  const auto left_over = static_cast<int>(count % lanes);
  TrialRunner runner(std::move(waiting), shared, options);
  runner.run_wave(0, count - left_over, lanes);
  if (left_over > 0) runner.run_wave(count - left_over, count, left_over);
  return !runner.stopped();
}

}  // namespace heed
