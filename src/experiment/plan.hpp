#pragma once

#include <optional>
#include <string>
#include <vector>

#include "evaluate/evaluation.hpp"
#include "experiment/outside.hpp"
#include "experiment/probe.hpp"

namespace heed {

/// A variant with one value of the tuned key: all that decides a run, but its seed.
struct Candidate {
  std::string name;
  /// This reads like "training.learning_rate=0.002", and is empty without tuning.
  std::string tuned;
  /// This is what trains. It is as the user gave it, but with the shared budget, and without the variant's own decoding
  /// keys. Its output is the folder that holds its runs' folders.
  Config config;
  /// This is what is tested. It has those decoding keys and every fitted default, and only the user's keys are given.
  Config final;
  /// This estimates the most memory that one run will use.
  double bytes = 0;
  Probe probe;
  /// This is recipe_of() the final config.
  std::string recipe;
  /// Its folder has runs but no probe, so the code that trained them is unknown.
  bool is_unchecked = false;
};

struct PlannedSystem {
  std::string name;
  std::vector<Candidate> candidates;
  /// This is kept only if the candidates differ in decoding, and so share their runs and those runs' scores.
  std::optional<TestSet> validation;
};

struct Plan {
  /// The baseline comes first.
  std::vector<PlannedSystem> systems;
  int seeds = 1;
  OutsideParts outside;
  TestSet test;
  /// This says what each run was given.
  std::string budget;
  /// These say what a reader must know of the test set and the runs.
  std::vector<std::string> notes;
};

/// Checks every variant as training would, tokenizer and memory included. Trains nothing.
Plan plan_experiment(const Path& config, const CompareOptions& options, const ExperimentOptions& experiment);

}  // namespace heed
