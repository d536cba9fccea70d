#pragma once

#include <string>

#include "base/os/held_folder.hpp"
#include "experiment/plan.hpp"
#include "train/train.hpp"

namespace heed {

/// What is kept of a run beside its model folder, as seed-N.json.
struct TrialRecord {
  enum class State { unfinished, finished, diverged };

  State state = State::unfinished;
  /// This says why the run diverged.
  std::string failure;
  /// Both count training alone. The second counts each second once for each thread.
  double seconds = 0;
  double thread_seconds = 0;
  ValidationScores best;
};

/// One run of an experiment: a candidate with a seed.
class Trial {
 public:
  /// `repeat` counts from 0, and is added to the config's seed. `candidate` must outlive this.
  Trial(const Candidate& candidate, int repeat);

  const Candidate& candidate() const { return *candidate_; }
  uint64_t seed() const { return config_.seed; }
  std::string name() const;
  /// Returns what the run's folder is called now. The experiment's folder may be renamed at any time.
  Path folder() const { return present_name(config_.output); }
  TrialRecord record() const;

  /// Starts the run or goes on with it, logging to seed-N.log. Divergence is recorded, not thrown.
  TrialRecord advance(TrainerOptions options) const;

 private:
  Path beside_folder(const char* extension) const { return config_.output.string() + extension; }
  void save(const TrialRecord& record) const;

  const Candidate* candidate_;
  Config config_;
};

}  // namespace heed
