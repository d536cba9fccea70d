#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/thread_pool.hpp"
#include "experiment/experiment_file.hpp"
#include "metrics/bleu_tokenizers.hpp"
#include "train/preparation.hpp"
#include "train/train.hpp"
#include "translate/workers.hpp"

namespace heed {

struct NamedFiles {
  /// A file after --hypotheses has no name.
  std::string name;
  std::vector<Path> files;
};

/// What the three kinds of comparison share.
struct CompareOptions {
  Path out;
  /// These three give the test set. Without references, the config's is used.
  Path source;
  std::vector<Path> references;
  std::string encoding;
  std::optional<BleuTokenizer> tokenizer;
  std::string metric = "bleu";
  /// Each has a file of translations for each seed. They come after any models.
  std::vector<NamedFiles> outside_systems;
  /// Each has a file of sentence scores for each run of each system.
  std::vector<NamedFiles> outside_scores;
  std::vector<std::string> lower_is_better;
  /// If this is given, words are counted in it, and not in the training text or the references.
  Path frequencies;
  Overrides overrides;
  int threads = available_cores();
  /// This is as --device takes it. Runs are spread over all the cards that it names, and the rest of the work uses the
  /// first.
  std::string device = "cpu";

  TrainerOptions trainer() const { return {.device = &named_device(device), .threads = threads}; }
  Hardware hardware() const { return hardware_of(&named_device(device), threads); }
};

/// Refuses options that do not fit together. `has_models` is set if there is a config, or trained models.
void check_comparison(const CompareOptions& options, bool has_models);

enum class EqualBudget { steps, minutes };

struct ExperimentOptions {
  std::vector<Sweep> vary;
  std::optional<Sweep> tune;
  std::optional<int> seeds;
  EqualBudget equal = EqualBudget::steps;
  /// Train this run alone, counted from 1, and write no report.
  std::optional<size_t> only_run;
  /// Raise it from any thread to pause the runs.
  const std::atomic<bool>* stop = nullptr;
  /// This is called before the first run trains. From then on, there is work to save.
  std::function<void()> on_training;
  /// If this is given, it takes the place of the progress bar. One thread at a time calls it.
  ProgressCallback on_progress;
  /// If this is given, it stands for the content of the experiment's file.
  std::optional<std::string> config_text;
};

}  // namespace heed
