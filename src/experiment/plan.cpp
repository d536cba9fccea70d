#include "experiment/plan.hpp"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/log.hpp"
#include "checkpoint/model_folder.hpp"
#include "config/defaults.hpp"
#include "config/schema.hpp"
#include "experiment/budget.hpp"
#include "experiment/identity.hpp"
#include "experiment/run_folders.hpp"
#include "experiment/variants.hpp"
#include "io/json.hpp"
#include "io/lines.hpp"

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

Overrides without_decoding(Overrides settings) {
  std::erase_if(settings,
                [](const std::string& one) { return one.starts_with("decoding.") || one.starts_with("decoding="); });
  return settings;
}

PlannedSystem read_system(const ExperimentFile& file, const Variant& variant, const std::optional<Sweep>& tune,
                          const Path& runs) {
  PlannedSystem system{variant.name, {}};
  const auto add = [&](Variant settings, const std::string& tuned) {
    settings.last_settings.push_back("output=" + json_string(runs.string()));
    const std::string name = tuned.empty() ? variant.name : variant.name + ", " + tuned;
    const auto read = [&](const Overrides& own, const Overrides& last) {
      return blaming(name, [&] { return file.config_with(own, last); });
    };
    const Config whole = read(settings.own_settings, settings.last_settings);
    system.candidates.push_back(
        {name, tuned, read(without_decoding(settings.own_settings), without_decoding(settings.last_settings)), whole});
    // Fitted to the time, a slower variant would also be a smaller one. Fitted positions would differ with the
    // optimiser.
    keep_architecture(system.candidates.back().config);
  };
  if (!tune) add(variant, "");
  for (const std::string& value : tune.value_or(Sweep()).values)
    add(variant.with(*tune, value), tune->key + "=" + value);
  return system;
}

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

/// Two candidates are one if they compute the same to the last bit, train and decode alike, and share a seed.
bool are_the_same(const Candidate& one, const Candidate& other, int seeds) {
  const auto [low, high] = std::minmax(one.final.seed, other.final.seed);
  return one.probe == other.probe && one.probe[0] >= 0 && one.recipe == other.recipe &&
         high - low < static_cast<uint64_t>(seeds);
}

/// Names the keys that were varied in vain.
std::string reasons_for_sameness(Config one, Config other) {
  std::string reasons;
  const std::vector<Key> other_keys = keys_of(other);
  for (const Key& key : keys_of(one)) {
    const Key* twin = find_key(other_keys, key.name);
    const bool was_set = one.given.contains(key.name) || other.given.contains(key.name);
    if (!was_set || twin == nullptr || value_as_json(key) == value_as_json(*twin)) continue;
    if (key.name == "seed") {
      reasons += " Their seeds overlap, since --seeds counts up from each.";
    } else {
      reasons += key.use.holds ? fmt::format(" {} makes no difference between them.", key.name)
                               : fmt::format(" {} is used only with {}.", key.name, key.use.with);
    }
  }
  return reasons;
}

bool names_concat(const PlannedSystem& system) {
  return std::ranges::any_of(attention_blocks(system.candidates[0].final.model),
                             [](const AttentionBlock& block) { return block.config.score == "concat"; });
}

void refuse_identical_systems(const Plan& plan) {
  const auto same = [&](const Candidate& one, const Candidate& other) { return are_the_same(one, other, plan.seeds); };
  for (const PlannedSystem& second : plan.systems) {
    for (const PlannedSystem& first : std::span(plan.systems.data(), &second)) {
      if (!std::ranges::equal(first.candidates, second.candidates, same)) continue;
      // A list of scores may have both `additive` and `concat`, as papers' lists do. The report says that they are one.
      if (plan.systems.size() > 2 && names_concat(first) != names_concat(second)) continue;
      refuse(
          "{} and {} are the same model.{} Leave one out; compare.variants can list just the combinations that differ",
          first.name, second.name, reasons_for_sameness(first.candidates[0].final, second.candidates[0].final));
    }
  }
}

void settle(Candidate& candidate, const Preparation& prepared, const CompareOptions& options) {
  const Config asked = std::exchange(candidate.final, prepared.config);
  candidate.final.decoding = asked.decoding;
  candidate.final.given = asked.given;
  const Workload workload = prepared.workload(options.hardware());
  candidate.bytes = workload.bytes_needed();
  candidate.probe = probe_model(prepared.config.model, workload.vocabulary, workload.longest);
  candidate.recipe = recipe_of(candidate.final, prepared);
}

void check_candidates(Plan& plan, bool tunes_decoding, const CompareOptions& options) {
  const Candidate& first = plan.systems[0].candidates[0];
  const Config baseline = first.config;
  const bool by_validation = options.references.empty() && baseline.data.test.empty();
  RunFolders folders(baseline.output);
  int64_t validation = 0;
  std::vector<std::string> unchecked;
  for (PlannedSystem& system : plan.systems) {
    for (Candidate& candidate : system.candidates) {
      const Config& config = candidate.config;
      Preparation prepared = blaming(candidate.name, [&] { return prepare(config, {}, options.hardware()); });
      if (&candidate == &first) validation = prepared.record.validation_fingerprint;
      const bool other_test = by_validation
                                  ? prepared.record.validation_fingerprint != validation || !config.data.test.empty()
                                  : !config_differences(baseline, config, "data.test").empty();
      if (other_test && options.references.empty()) {
        refuse("{} and {} would be scored on different sentences; give all variants one data.test", first.name,
               candidate.name);
      }
      settle(candidate, prepared, options);
      folders.assign(candidate, identity_of(prepared.config, prepared));
      if (candidate.is_unchecked) unchecked.push_back(candidate.name);
      if (tunes_decoding) system.validation = prepared.validation;
      if (by_validation) plan.test = std::move(prepared.validation);
    }
  }
  if (!unchecked.empty()) {
    plan.notes.push_back(
        fmt::format("Runs were reused that have no record of the code that trained them: {}. If that code has changed "
                    "since, delete them.",
                    fmt::join(unchecked, "; ")));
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
  const ExperimentFile file(config, experiment.config_text ? *experiment.config_text : read_text(config),
                            options.overrides);
  const std::optional<Sweep> tune = experiment.tune ? experiment.tune : file.tune;
  if (tune) check_sweep(*tune);
  Plan plan{.seeds = experiment.seeds.value_or(file.seeds.value_or(1)), .outside = OutsideParts(options)};
  plan.test = plan.outside.test().value_or(TestSet());
  for (const Variant& variant : expand_variants(file, experiment.vary)) {
    plan.systems.push_back(read_system(file, variant, tune, options.out / "runs"));
  }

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
  plan.budget = share_budget(candidates, experiment.equal, options);
  check_candidates(plan, tune && without_decoding({tune->key + "="}).empty(), options);
  refuse_identical_systems(plan);
  plan.outside.prepare_for(plan.test);
  return plan;
}

}  // namespace heed
