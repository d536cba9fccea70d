#pragma once

#include "base/progress_bar.hpp"
#include "train/train.hpp"

namespace heed {

/// Shows a run's progress on stderr: as a bar on a terminal, and as log lines elsewhere.
class TrainingDisplay {
 public:
  void show(const TrainingProgress& now);
  void erase() { bar_.erase(); }

 private:
  ProgressBar bar_;
  Stopwatch since_line_;
};

}  // namespace heed
