#include "experiment/experiment.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/progress_bar.hpp"
#include "experiment/evaluator.hpp"
#include "experiment/runner.hpp"
#include "report/report.hpp"
#include "report/table.hpp"
#include "train/estimate.hpp"

namespace heed {
namespace {

using TrialState = TrialRecord::State;

// Returns the candidate whose first run did best on the validation data, or null while one of those runs has not ended.
const Candidate* chosen_candidate(const PlannedSystem& system) {
  const Candidate* chosen = system.candidates.data();
  if (system.candidates.size() == 1) return chosen;
  ValidationScores best;
  for (const Candidate& candidate : system.candidates) {
    const TrialRecord record = Trial(candidate, 0).record();
    if (record.state == TrialState::unfinished) return nullptr;
    if (record.state == TrialState::diverged || !record.best.beat(best, candidate.config.training.metric)) continue;
    best = record.best;
    chosen = &candidate;
  }
  return chosen;
}

/// A run's place in the experiment.
struct Slot {
  const PlannedSystem* system;
  /// This is null until tuning has chosen it.
  const Candidate* candidate;
  int repeat;
};

// The runs go seed by seed, so that more seeds leave the numbers of the earlier runs as they are.
std::vector<Slot> slots_of(const Plan& plan) {
  std::vector<Slot> slots;
  for (const PlannedSystem& system : plan.systems) {
    for (const Candidate& candidate : system.candidates) slots.push_back({&system, &candidate, 0});
  }
  for (int repeat = 1; repeat < plan.seeds; ++repeat) {
    for (const PlannedSystem& system : plan.systems) slots.push_back({&system, chosen_candidate(system), repeat});
  }
  return slots;
}

std::vector<Trial> known_trials(const Plan& plan) {
  std::vector<Trial> trials;
  for (const Slot& slot : slots_of(plan)) {
    if (slot.candidate != nullptr) trials.emplace_back(*slot.candidate, slot.repeat);
  }
  return trials;
}

Trial numbered_trial(const Plan& plan, size_t number) {
  const std::vector<Slot> slots = slots_of(plan);
  if (number > slots.size())
    refuse("--run {}: this experiment has runs 1 to {}; --dry-run lists them", number, slots.size());
  const Slot& slot = slots[number - 1];
  if (slot.candidate == nullptr) {
    refuse("--run {} needs the tuned setting of {}; finish runs 1 to {} first", number, slot.system->name,
           std::ranges::count(slots, 0, &Slot::repeat));
  }
  return {*slot.candidate, slot.repeat};
}

void add_trial(Evaluator& evaluator, ComparedSystem& system, const Trial& trial) {
  const TrialRecord record = trial.record();
  const std::string label = fmt::format("seed {}", trial.seed());
  if (record.state == TrialState::diverged) {
    system.failures.push_back(fmt::format(
        "{}, {}", label,
        record.failure.substr(0, std::min(record.failure.find(". Lower"), record.failure.find(". Otherwise")))));
    return;
  }
  LearningCurves& curves = evaluator.add_run(trial.folder(), label).curves;
  for (std::vector<LoggedPoint>* points : {&curves.train, &curves.valid}) {
    for (LoggedPoint& point : *points) point.seconds *= record.thread_seconds / record.seconds;
  }
}

// Returns nothing if the stop flag was raised.
std::optional<Comparison> examine(const Plan& plan, const CompareOptions& options, const HeldFolder& out,
                                  const std::atomic<bool>* stop) {
  for (const Trial& trial : known_trials(plan)) {
    if (trial.record().state != TrialState::unfinished) continue;
    throw std::runtime_error(
        fmt::format("{} was moved or deleted meanwhile; the same command trains it again", trial.folder().string()));
  }
  Evaluator evaluator(plan.test, options, out);
  for (const PlannedSystem& planned : plan.systems) {
    const Candidate& chosen = *chosen_candidate(planned);
    ComparedSystem& system = evaluator.add_system(planned.name);
    system.tuned = chosen.tuned;
    for (int repeat = 0; repeat < plan.seeds; ++repeat) {
      if (stop != nullptr && *stop) return {};
      add_trial(evaluator, system, Trial(chosen, repeat));
    }
  }
  Comparison comparison = evaluator.finish(plan.notes);
  comparison.time_by_thread = true;
  return comparison;
}

double seconds_for(const Candidate& candidate, const CompareOptions& options) {
  const log::Redirect silence([](log::Level, std::string_view) {});
  return estimate_run(candidate.config, options.trainer()).seconds;
}

}  // namespace

std::string run_experiment(const Path& config, const CompareOptions& options, const ExperimentOptions& experiment) {
  Plan plan = plan_experiment(config, options, experiment);
  const HeldFolder out(options.out);
  // The runs must follow the folder if it is renamed.
  for (PlannedSystem& system : plan.systems) {
    for (Candidate& candidate : system.candidates) {
      candidate.config.output = out.path() / "runs" / candidate.config.output.filename();
    }
  }
  if (experiment.only_run) {
    run_trials({numbered_trial(plan, *experiment.only_run)}, options, experiment);
    return "";
  }
  // The second round has the runs that had to wait for tuning.
  const bool trained =
      run_trials(known_trials(plan), options, experiment) && run_trials(known_trials(plan), options, experiment);
  const std::optional<Comparison> comparison = trained ? examine(plan, options, out, experiment.stop) : std::nullopt;
  if (!comparison) {
    log::info("stopped; the same command goes on from here");
    return "";
  }
  if (std::ranges::all_of(comparison->systems, [](const ComparedSystem& system) { return system.runs.empty(); })) {
    throw std::runtime_error("every run diverged, so there is nothing to compare. Lower training.learning_rate");
  }
  return write_report(*comparison, out);
}

std::string describe_experiment(const Path& config, const CompareOptions& options,
                                const ExperimentOptions& experiment) {
  const Plan plan = plan_experiment(config, options, experiment);
  TextTable table{{{"Run", true}, {"System"}, {"Seed", true}, {"Time on all threads", true}}};
  std::map<const Candidate*, double> seconds;
  double total = 0;
  size_t number = 0;
  for (const Slot& slot : slots_of(plan)) {
    const bool known = slot.candidate != nullptr;
    const Candidate& candidate = known ? *slot.candidate : slot.system->candidates[0];
    const Trial trial(candidate, slot.repeat);
    const TrialState state = known ? trial.record().state : TrialState::unfinished;
    std::string time = state == TrialState::finished ? "finished" : "diverged";
    if (state == TrialState::unfinished) {
      if (!seconds.contains(&candidate)) seconds[&candidate] = seconds_for(candidate, options);
      total += seconds[&candidate];
      time = format_duration(seconds[&candidate]);
    }
    const std::array cells{std::to_string(++number), known ? candidate.name : slot.system->name + ", as tuned",
                           std::to_string(trial.seed()), time};
    for (size_t column = 0; column < cells.size(); ++column) table.columns[column].cells.push_back(cells[column]);
  }
  return fmt::format("{}\n{} runs: about {} of training on {}, without validation and testing.\n", table.plain(),
                     number, format_duration(total),
                     options.device == "cpu" ? fmt::format("{} threads", options.threads) : "one card");
}

}  // namespace heed
