#include "experiment/budget.hpp"

#include <unistd.h>

#include <algorithm>
#include <tuple>

#include "base/error.hpp"
#include "experiment/identity.hpp"
#include "io/json_object.hpp"
#include "train/estimate.hpp"

namespace heed {
namespace {

auto budget_of(const Candidate* candidate) {
  const TrainingConfig& training = candidate->config.training;
  return std::tuple(training.max_steps, training.max_epochs, training.max_minutes);
}

void set_budget(Config& config, int64_t steps, double minutes) {
  config.training.max_steps = steps;
  config.training.max_epochs = 0;
  config.training.max_minutes = minutes;
  config.given.insert({"training.max_steps", "training.max_epochs", "training.max_minutes"});
}

/// Enough validations to draw a curve, and to tell whether a run has converged.
void space_validations(Config& config, int64_t steps) {
  constexpr int validations = 8;
  if (!config.given.insert("training.validate_every").second) return;
  config.training.validate_every = static_cast<int>(std::clamp<int64_t>(steps / validations, 1, 1'000'000));
}

/// Timed once and kept in `file`, so that later commands, and the jobs of an array, all get the same number.
int64_t steps_in_time(const Config& config, const Path& file, int threads) {
  namespace fs = std::filesystem;
  if (!fs::exists(file)) {
    const int64_t timed = estimate_run(config, {.threads = threads}).steps;
    const Path own = fmt::format("{}.{}-{}", file.string(), gethostid(), getpid());
    fs::create_directories(file.parent_path());
    write_file(own, JsonObject().set("steps", timed).text() + '\n');
    // A link fails if another job came first. Where there are no links, a rename has to do.
    std::error_code failure;
    fs::create_hard_link(own, file, failure);
    if (!fs::exists(file)) fs::rename(own, file);
    fs::remove(own);
  }
  int64_t steps = 0;
  JsonObject(read_file(file)).get("steps", steps);
  return steps;
}

int64_t baseline_steps(const Config& config, const CompareOptions& options) {
  const Preparation prepared = prepare(config, {}, {options.threads});
  if (config.training.max_minutes == 0)
    return step_limit(prepared.config.training, prepared.batches().batches_per_epoch());
  const Path file = options.out / "runs" / fmt::format("steps-{}.json", identity_of(config, prepared));
  return steps_in_time(config, file, options.threads);
}

}  // namespace

std::string share_budget(std::span<Candidate* const> candidates, EqualBudget equal, const CompareOptions& options) {
  const auto as_baseline = [&](const Candidate* other) { return budget_of(other) == budget_of(candidates[0]); };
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
                     minutes > 0 ? fmt::format(", which the baseline takes about {:g} minutes for", minutes) : "");
}

}  // namespace heed
