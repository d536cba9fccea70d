#include "config/merge.hpp"

#include <algorithm>
#include <functional>

#include "base/error.hpp"
#include "base/log.hpp"
#include "config/config_file.hpp"
#include "config/schema.hpp"

namespace heed {
namespace {

// Copies each chosen key that both configs have.
void copy_keys(Config& config, Config from, const std::function<bool(const Key&)>& is_chosen) {
  const std::vector<Key> sources = keys_of(from);
  for (const Key& key : keys_of(config)) {
    const Key* source = find_key(sources, key.name);
    if (source != nullptr && is_chosen(key)) copy_value(*source, key);
  }
}

void take_units(Config& config, const Config& base) {
  // Whether the sides have units of their own is no key, so it is copied by hand.
  config.tokenizer.source = base.tokenizer.source;
  config.tokenizer.target = base.tokenizer.target;
  copy_keys(config, base, [](const Key& key) { return key.policy.fine_tune == FineTune::keeps_base; });
}

}  // namespace

std::vector<ConfigDifference> config_differences(const Config& before, const Config& after, std::string_view prefix) {
  Config old_config = before;
  Config new_config = after;
  const std::vector<Key> old_keys = keys_of(old_config);
  const std::vector<Key> new_keys = keys_of(new_config);
  std::vector<ConfigDifference> differences;
  for (const Key& key : new_keys) {
    const Key* old_key = find_key(old_keys, key.name);
    ConfigDifference both{key.name, old_key != nullptr ? value_as_json(*old_key) : "null", value_as_json(key),
                          key.policy};
    if (key.ignores_spaces) {
      std::erase(both.before, ' ');
      std::erase(both.after, ' ');
    }
    if (key.use.holds && both.before != both.after) differences.push_back(std::move(both));
  }
  for (const Key& key : old_keys) {
    if (find_key(new_keys, key.name) != nullptr) continue;
    differences.push_back({key.name, value_as_json(key), "null", key.policy});
  }
  std::erase_if(differences, [&](const ConfigDifference& difference) { return !difference.key.starts_with(prefix); });
  return differences;
}

Config resumed_config(Config asked, const Config& saved) {
  const auto is_given = [&](const ConfigDifference& change) { return asked.given.contains(change.key); };
  // A new budget replaces the old one whole, or a limit that was fitted to the old one would still end the run.
  const bool has_new_budget = std::ranges::any_of(
      config_differences(saved, asked),
      [&](const ConfigDifference& change) { return change.policy.role == Role::budget && is_given(change); });
  if (!saved.training.init_from.empty()) take_units(asked, saved);
  copy_keys(asked, saved, [&](const Key& key) {
    if (has_new_budget && key.policy.role == Role::budget) return false;
    return key.policy.resume == Resume::recorded || !asked.given.contains(key.name);
  });
  if (!has_budget(asked)) refuse("a resumed run needs a budget: set training.max_steps, max_epochs or max_minutes");

  std::vector<ConfigDifference> changes = config_differences(saved, asked);
  std::erase_if(changes, [](const ConfigDifference& change) { return change.policy.resume == Resume::may_move; });
  // The keys that the user gave come first, since the others may differ only because of them.
  std::stable_partition(changes.begin(), changes.end(), is_given);
  for (const ConfigDifference& change : changes) {
    if (change.policy.resume != Resume::fixed) continue;
    refuse_resume(asked.output, fmt::format("{} has changed from {} to {}", change.key, change.before, change.after));
  }
  for (const ConfigDifference& change : changes) {
    log::info("{} changes from {} to {}", change.key, change.before, change.after);
  }
  return asked;
}

void refuse_resume(const Path& folder, std::string_view change) {
  refuse(
      "cannot resume {}: {}. Undo that; or start again with --overwrite; or, to go on from its weights, train a new "
      "output with training.init_from set to this folder",
      folder.string(), change);
}

Config fine_tuning_config(Config asked, const Config& base) {
  const std::string origin = asked.training.init_from.string();
  copy_keys(asked, base, [&](const Key& key) {
    const FineTune source = key.policy.fine_tune;
    return (source == FineTune::must_match || source == FineTune::base_is_default) && !asked.given.contains(key.name);
  });
  for (const ConfigDifference& change : config_differences(base, asked)) {
    if (change.policy.fine_tune == FineTune::must_match) {
      refuse(
          "{} is {}, but the model in training.init_from ({}) has {}. Fine-tuning keeps the architecture: remove "
          "that key",
          change.key, change.after, origin, change.before);
    }
    if (change.policy.fine_tune == FineTune::keeps_base && asked.given.contains(change.key)) {
      log::warn("{} has no effect: fine-tuning keeps the tokenizer of {}", change.key, origin);
    }
  }
  take_model(asked, base);
  return asked;
}

void take_model(Config& config, const Config& base) {
  take_units(config, base);
  copy_keys(config, base, [](const Key& key) { return key.policy.fine_tune == FineTune::must_match; });
}

void check_model_overrides(const Config& saved, const Config& overridden, const Path& folder) {
  for (const ConfigDifference& change : config_differences(saved, overridden)) {
    if (change.policy.overriding != Override::refused) continue;
    refuse("--set cannot change {} of a trained model: {} was trained with {}", change.key, folder.string(),
           change.before);
  }
}

void adopt_usage_keys(Config& config, const Config& given) {
  copy_keys(config, given, [&](const Key& key) {
    return key.policy.overriding == Override::applies && given.given.contains(key.name);
  });
  check_config(config);
}

}  // namespace heed
