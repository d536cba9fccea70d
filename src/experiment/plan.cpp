#include "experiment/plan.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/log.hpp"
#include "checkpoint/model_folder.hpp"
#include "config/defaults.hpp"
#include "config/schema.hpp"
#include "experiment/budget.hpp"
#include "experiment/identity.hpp"
#include "experiment/names.hpp"
#include "experiment/variants.hpp"
#include "io/json.hpp"

namespace heed {
namespace {

template <typename Call>
auto blaming(const std::string& name, const Call& call) {
  try {
    return call();
  } catch (const InputError& error) {
    refuse("{}: {}", name, error.what());
  }
}

PlannedSystem read_system(const ExperimentFile& file, const Variant& variant, const std::optional<Sweep>& tune,
                          const Path& runs) {
  PlannedSystem system{variant.name, {}};
  const auto add = [&](Variant settings, const std::string& tuned) {
    settings.last_settings.push_back("output=" + json_string(runs.string()));
    const std::string name = tuned.empty() ? variant.name : variant.name + ", " + tuned;
    const auto read = [&] { return file.config_with(settings.own_settings, settings.last_settings); };
    system.candidates.push_back({name, tuned, blaming(name, read)});
    // Fitted to the time, a slower variant would also be a smaller one.
    keep_size(system.candidates.back().config);
  };
  if (!tune) add(variant, "");
  for (const std::string& value : tune.value_or(Sweep()).values)
    add(variant.with(*tune, value), tune->key + "=" + value);
  return system;
}

/// Gives candidates of one identity one folder, whatever they were called when it was made.
class RunFolders {
 public:
  explicit RunFolders(Path parent) : parent_(std::move(parent)) {
    std::error_code absent;
    for (const auto& entry : std::filesystem::directory_iterator(parent_, absent)) {
      const std::string name = entry.path().filename().string();
      if (entry.is_directory()) known_[name.substr(name.rfind('-') + 1)] = entry.path();
    }
  }

  Path of(const std::string& name, const std::string& identity) {
    return known_.try_emplace(identity, parent_ / (file_name_for(name) + "-" + identity)).first->second;
  }

 private:
  Path parent_;
  std::map<std::string, Path> known_;
};

/// An experiment that began before the recipe for real text keeps to its own, so that its finished runs still count.
/// Only the runs of that time lack `trained_sentences`.
void keep_earlier_recipe(const Path& runs, std::span<Candidate* const> candidates) {
  const auto is_earlier = [](const std::filesystem::directory_entry& entry) {
    if (entry.path().filename() != config_file_name) return false;
    const Json config = Json::parse(read_file(entry.path()), nullptr, /*allow_exceptions=*/false);
    return config.contains("format_version") && config.value("trained_sentences", Json(0)) == 0;
  };
  std::error_code absent;
  if (std::none_of(std::filesystem::recursive_directory_iterator(runs, absent), {}, is_earlier)) return;
  log::info("this experiment began without tokenizer.split_digits and training.noise_share, so they stay off");
  for (Candidate* candidate : candidates)
    candidate->config.given.insert({"tokenizer.split_digits", "training.noise_share"});
}

/// Names the keys that were varied in vain, if that is why two candidates are one.
std::string same_model_note(const Candidate& first, const Candidate& second) {
  std::string note = fmt::format("{} and {} are the same model.", first.name, second.name);
  Config one = first.config;
  Config other = second.config;
  const std::vector<Key> other_keys = keys_of(other);
  for (const Key& key : keys_of(one)) {
    const Key* twin = find_key(other_keys, key.name);
    if (key.use.holds || twin == nullptr || value_as_json(key) == value_as_json(*twin)) continue;
    note += fmt::format(" {} is used only with {}.", key.name, key.use.with);
  }
  return note;
}

void check_candidates(Plan& plan, std::span<Candidate* const> candidates, const CompareOptions& options) {
  const Config baseline = candidates[0]->config;
  const bool by_validation = options.references.empty() && baseline.data.test.empty();
  RunFolders folders(baseline.output);
  std::map<Path, const Candidate*> by_folder;
  int64_t validation = 0;
  for (Candidate* candidate : candidates) {
    Config& config = candidate->config;
    Preparation prepared = blaming(candidate->name, [&] { return prepare(config, {}, options.hardware()); });
    if (candidate == candidates[0]) validation = prepared.record.validation_fingerprint;
    const bool other_test = by_validation
                                ? prepared.record.validation_fingerprint != validation || !config.data.test.empty()
                                : !config_differences(baseline, config, "data.test").empty();
    if (other_test && options.references.empty()) {
      refuse("{} and {} would be scored on different sentences; give all variants one data.test", candidates[0]->name,
             candidate->name);
    }
    config.output = folders.of(candidate->name, identity_of(prepared.config, prepared));
    if (const auto [first, is_new] = by_folder.try_emplace(config.output, candidate); !is_new) {
      plan.notes.push_back(same_model_note(*first->second, *candidate));
      log::warn("{}", plan.notes.back());
    }
    candidate->bytes = prepared.workload(options.hardware()).bytes_needed();
    if (by_validation) plan.test = std::move(prepared.validation);
  }
  if (by_validation) {
    plan.notes.emplace_back(
        "There is no data.test, so the scores are those of the validation set. It also picked each run's best model, "
        "which flatters them.");
  } else if (options.references.empty()) {
    plan.test = read_test_set(baseline);
  }
}

}  // namespace

Plan plan_experiment(const Path& config, const CompareOptions& options, const ExperimentOptions& experiment) {
  const ExperimentFile file(config, options.overrides);
  const std::optional<Sweep> tune = experiment.tune ? experiment.tune : file.tune;
  if (tune) check_sweep(*tune);
  Plan plan{.seeds = experiment.seeds.value_or(file.seeds.value_or(1))};
  for (const Variant& variant : expand_variants(file, experiment.vary)) {
    plan.systems.push_back(read_system(file, variant, tune, options.out / "runs"));
  }
  if (!options.references.empty()) plan.test = read_test_set(options.source, options.references, options.encoding);

  std::vector<Candidate*> candidates;
  for (PlannedSystem& system : plan.systems) {
    for (Candidate& candidate : system.candidates) candidates.push_back(&candidate);
  }
  // Preparing each variant logs much the same, so each line is shown once.
  std::set<std::string> seen;
  const log::Redirect first_mentions([&](log::Level level, std::string_view message) {
    if (seen.emplace(message).second) log::write_to_stderr(level, message);
  });
  keep_earlier_recipe(options.out / "runs", candidates);
  plan.notes.push_back(share_budget(candidates, experiment.equal, options));
  check_candidates(plan, candidates, options);
  return plan;
}

}  // namespace heed
