#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/thread_pool.hpp"
#include "config/config.hpp"
#include "tensor/device.hpp"
#include "train/record.hpp"
#include "train/train_step.hpp"

namespace heed {

struct TrainingProgress {
  enum class Phase {
    /// This is called once, when the data is ready. From here on, the stop flag saves the run.
    starting,
    /// This is called after each step.
    training,
    /// This is called now and then during a validation, from any one thread.
    validating,
  };

  Phase phase = Phase::starting;
  int64_t step = 0;
  double epochs = 0;
  /// This is a share of the budget, or while validating a share of the validation.
  double share_done = 0;
  double seconds_left = 0;
  /// These two are means since the last line of metrics.jsonl.
  double loss = 0;
  double tokens_a_second = 0;
  double learning_rate = 0;
  /// This tells whether the step wrote such a line.
  bool logged = false;
};

/// Says what to do if the output folder holds a run already.
enum class ExistingRun { refuse, resume, overwrite };

struct TrainerOptions {
  /// If this is null, choose_device() picks one.
  const Device* device = nullptr;
  int threads = available_cores();
  ExistingRun existing = ExistingRun::refuse;
  /// The run pauses after this step, and its schedule stays as it is. With 0 it never does.
  int64_t stop_after = 0;
  bool profile = false;
  /// If given, this process is its rank 0, and the others call follow().
  Communicator* ranks = nullptr;
  /// Raise it from any thread to pause the run.
  const std::atomic<bool>* stop = nullptr;
  std::function<void(const TrainingProgress&)> on_progress;
};

enum class Ending { max_steps, max_epochs, max_minutes, patience, paused };

struct TrainingOutcome {
  Ending ending = Ending::paused;
  RunRecord record;
  /// With TrainerOptions::profile, this has the thread time of each op in this call's steps, largest first. It sums to
  /// their wall time on all threads.
  std::vector<ProfileEntry> profile;
  /// If the run finished with its loss above its start, this is the warning that was logged.
  std::string warning;
};

/// The loss or the gradient blew up. The folder keeps its best model and its last checkpoint.
class Diverged : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Takes a config to a model folder. Calls on different folders may run at the same time.
TrainingOutcome train_model(Config config, const TrainerOptions& options = {});

}  // namespace heed
