#include "config/resume.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/log.hpp"
#include "config/config_file.hpp"

namespace heed {
namespace {

bool is_fixed(std::string_view key) {
  if (is_training_noise(key)) return false;
  // The step is all that a checkpoint knows of its place in the data, so the batches must stay as they are.
  constexpr std::array fixed{"model.", "tokenizer.", "seed", "training.optimizer", "training.batch_tokens"};
  return std::ranges::any_of(fixed, [&](const char* start) { return key.starts_with(start); });
}

/// Paths change when a project moves. What the files hold is checked by fingerprint, or was copied to the folder.
bool is_path(std::string_view key) {
  constexpr std::array paths{"output", "data.train", "data.valid", "data.test", "data.cache", "training.init_from"};
  return key.ends_with(".model") ||
         std::ranges::any_of(paths, [&](const char* start) { return key.starts_with(start); });
}

/// A new budget replaces the old one whole, or a limit that was fitted to the old one would still end the run.
void keep_new_budget(Config& asked, const Config& saved) {
  const std::set<std::string> budget{"training.max_steps", "training.max_epochs", "training.max_minutes"};
  for (const ConfigDifference& difference : config_differences(saved, asked, "training.max_")) {
    if (!budget.contains(difference.key) || !asked.given.contains(difference.key)) continue;
    asked.given.insert(budget.begin(), budget.end());
    return;
  }
}

}  // namespace

Config resumed_config(Config asked, const Config& saved) {
  keep_new_budget(asked, saved);
  if (!saved.training.init_from.empty()) {
    const float sampling = asked.tokenizer.sampling;
    asked.tokenizer = saved.tokenizer;
    asked.tokenizer.sampling = sampling;
  }
  adopt_defaults(asked, saved);
  asked.trained_length = saved.trained_length;
  const TrainingConfig& training = asked.training;
  if (training.max_steps == 0 && training.max_epochs == 0 && training.max_minutes == 0) {
    refuse("a resumed run needs a budget: set training.max_steps, max_epochs or max_minutes");
  }

  std::vector<ConfigDifference> changes = config_differences(saved, asked);
  std::erase_if(changes, [](const ConfigDifference& change) { return is_path(change.key); });
  // The keys that the user gave come first: the others may differ only because of them.
  std::stable_partition(changes.begin(), changes.end(),
                        [&](const ConfigDifference& change) { return asked.given.contains(change.key); });
  for (const auto& [key, before, after] : changes) {
    if (is_fixed(key)) refuse_resume(asked.output, fmt::format("{} has changed from {} to {}", key, before, after));
  }
  for (const auto& [key, before, after] : changes) log::info("{} changes from {} to {}", key, before, after);
  check_config(asked);
  return asked;
}

void refuse_resume(const Path& folder, std::string_view change) {
  refuse(
      "cannot resume {}: {}. Undo that; or start again with --overwrite; or, to go on from its weights, train a new "
      "output with training.init_from set to this folder",
      folder.string(), change);
}

}  // namespace heed
