#pragma once

#include <string>
#include <vector>

#include "evaluate/evaluation.hpp"
#include "experiment/options.hpp"

namespace heed {

/// A variant with one value of the tuned key: all that decides a run, but its seed.
struct Candidate {
  std::string name;
  /// This reads like "training.learning_rate=0.002", and is empty without tuning.
  std::string tuned;
  /// This is as the user gave it, but with the shared budget. Its output is the folder that holds its runs' folders.
  Config config;
  /// This estimates the most memory that one run will use.
  double bytes = 0;
};

struct PlannedSystem {
  std::string name;
  std::vector<Candidate> candidates;
};

struct Plan {
  /// The baseline comes first.
  std::vector<PlannedSystem> systems;
  int seeds = 1;
  TestSet test;
  /// These say what a reader must know of the budget and the test set.
  std::vector<std::string> notes;
};

/// Checks every variant as training would, tokenizer and memory included. Trains nothing.
Plan plan_experiment(const Path& config, const CompareOptions& options, const ExperimentOptions& experiment);

}  // namespace heed
