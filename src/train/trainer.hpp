#pragma once

#include <optional>

#include "base/os/running_clock.hpp"
#include "base/progress_bar.hpp"
#include "checkpoint/metrics_log.hpp"
#include "checkpoint/model_folder.hpp"
#include "train/distributed/ranks.hpp"
#include "train/preparation.hpp"
#include "train/train.hpp"
#include "train/validation.hpp"

namespace heed {

/// Runs the training loop, which takes steps, with logging, validation and checkpoints between them.
class Trainer {
 public:
  /// The TrainStep holds the state of prepared.record, and `clock` has run since the command began. All must outlive
  /// it.
  Trainer(const Preparation& prepared, TrainStep& train_step, const RootRank& root, const ModelFolderWriter& folder,
          MetricsLog& metrics, const TrainerOptions& options, const RunningClock& clock);

  /// Without `has_best_model`, the present weights are validated first, and become the best model.
  TrainingOutcome until_end(bool has_checkpoint, bool has_best_model);

 private:
  std::optional<Ending> spent() const;
  bool must_pause() const;
  bool stop_raised() const { return options_.stop != nullptr && *options_.stop; }
  double clock_seconds() const { return earlier_seconds_ + clock_.seconds(); }
  double budget_seconds_used() const { return clock_seconds() - record_.clock_at_first_step; }
  double seconds_to_deadline() const;
  void fit_schedule();

  void fill_batch(int64_t step);
  void take_step();
  void log_interval();
  bool validation_due() const;
  /// Each returns false if the stop flag cut it short.
  bool validate();
  bool replace_best_model();
  void keep_if_best(const ValidationScores& scores);
  void save_weights();
  void save_checkpoint();
  void draw_curves(bool training);
  /// Returns false if the stop flag cut it short.
  bool finish(Ending ending);
  void pause();
  void report(TrainingProgress::Phase phase, bool logged = false, std::optional<double> share = {}) const;
  [[noreturn]] void diverge(std::string_view symptom) const;
  std::vector<ProfileEntry> profile() const;

  const Preparation& prepared_;
  const TrainingConfig& training_;
  TrainStep& train_step_;
  const RootRank& root_;
  const ModelFolderWriter& folder_;
  MetricsLog& metrics_;
  const TrainerOptions& options_;
  const RunningClock& clock_;

  RunRecord record_;
  double earlier_seconds_;
  BatchStream batches_;
  Batch batch_;
  /// This is the step that the batch is for. Each is made while the step before it updates the weights.
  int64_t batch_step_ = 0;
  Validator validator_;
  Budget budget_;
  Schedule schedule_;

  bool has_checkpoint_ = false;
  bool unsaved_ = false;
  /// These are the seconds that each took the last time.
  double step_seconds_ = 0;
  double validation_seconds_ = 0;
  double save_seconds_ = 0;
  double batching_seconds_ = 0;
  Stopwatch since_curves_;
};

}  // namespace heed
