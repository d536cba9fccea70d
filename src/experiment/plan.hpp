#pragma once

#include <string>
#include <vector>

#include "evaluate/evaluation.hpp"
#include "experiment/options.hpp"

namespace heed {

/// A variant with one value of the tuned key: all that decides a run, but its seed.
struct Candidate {
  std::string name;
  /// Such as "training.learning_rate=0.002". Empty without tuning.
  std::string tuned;
  /// As the user gave it, with the shared budget. Its output is the folder of its runs' folders.
  Config config;
  /// An estimate of one run's peak.
  double bytes = 0;
};

struct PlannedSystem {
  std::string name;
  std::vector<Candidate> candidates;
};

struct Plan {
  /// The baseline first.
  std::vector<PlannedSystem> systems;
  int seeds = 1;
  TestSet test;
  /// What a reader must know of the budget and the test set.
  std::vector<std::string> notes;
};

/// Checks every variant as training would, tokenizer and memory included. Trains nothing.
Plan plan_experiment(const Path& config, const CompareOptions& options, const ExperimentOptions& experiment);

}  // namespace heed
