#include "experiment/budget.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/error.hpp"
#include "base/os/files.hpp"
#include "base/os/process.hpp"
#include "config/budget.hpp"
#include "experiment/identity.hpp"
#include "train/estimate.hpp"

namespace heed {
namespace {

void set_budget(Config& config, int64_t steps, double minutes) {
  clear_budget(config);
  config.training.max_steps = steps;
  config.training.max_minutes = minutes;
}

// A run needs enough validations to draw a curve, and to tell whether it has converged.
void space_validations(Config& config, int64_t steps) {
  constexpr int validations = 8;
  if (!config.given.insert("training.validate_every").second) return;
  config.training.validate_every = static_cast<int>(std::clamp<int64_t>(steps / validations, 1, 1'000'000));
}

// The steps are timed once and kept in `file`, so that later commands and a cluster's jobs all get the same number.
int64_t steps_in_time(const Config& config, const Path& file, const CompareOptions& options) {
  namespace fs = std::filesystem;
  if (!fs::exists(file)) {
    const int64_t timed = estimate_run(config, options.trainer()).steps;
    const Path own = fmt::format("{}.{}", file.string(), unique_process_name());
    fs::create_directories(file.parent_path());
    write_file(own, nlohmann::ordered_json{{"steps", timed}}.dump() + '\n');
    // A link fails if another job came first. Where there are no links, a rename has to do.
    std::error_code failure;
    fs::create_hard_link(own, file, failure);
    if (!fs::exists(file)) fs::rename(own, file);
    fs::remove(own);
  }
  try {
    return nlohmann::ordered_json::parse(read_file(file)).at("steps").get<int64_t>();
  } catch (const nlohmann::json::exception& error) {
    refuse("{} is damaged ({}); delete it, and the baseline is timed again", file.string(), error.what());
  }
}

int64_t baseline_steps(const Config& config, const CompareOptions& options) {
  const Preparation prepared = prepare(config, {}, options.hardware());
  if (config.training.max_minutes == 0)
    return step_limit(prepared.config.training, prepared.batches().batches_per_epoch());
  const Path file = options.out / "runs" / fmt::format("steps-{}.json", identity_of(config, prepared));
  return steps_in_time(config, file, options);
}

}  // namespace

std::string share_budget(std::span<Candidate* const> candidates, EqualBudget equal, const CompareOptions& options) {
  const auto as_baseline = [&](const Candidate* other) {
    return have_same_budget(other->config, candidates[0]->config);
  };
  if (!std::ranges::all_of(candidates, as_baseline)) return "The systems were given different training budgets.";
  const double minutes = candidates[0]->config.training.max_minutes;
  if (equal == EqualBudget::minutes && minutes == 0) {
    refuse("--equal minutes needs a time: add --set training.max_minutes=N");
  }
  const int64_t steps = baseline_steps(candidates[0]->config, options);
  for (Candidate* candidate : candidates) {
    equal == EqualBudget::steps ? set_budget(candidate->config, steps, 0) : set_budget(candidate->config, 0, minutes);
    space_validations(candidate->config, steps);
  }
  if (equal == EqualBudget::minutes)
    return fmt::format("Each run had {:g} minutes, so a faster system took more steps.", minutes);
  return fmt::format("Each run had {} steps{}, so a slower system had more time.", steps,
                     minutes > 0 ? fmt::format(", which fit the baseline's {:g}-minute budget", minutes) : "");
}

}  // namespace heed
