#include "experiment/experiment.hpp"

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/progress_bar.hpp"
#include "experiment/evaluator.hpp"
#include "experiment/runner.hpp"
#include "experiment/settings.hpp"
#include "metrics/bleu.hpp"
#include "metrics/chrf.hpp"
#include "report/report.hpp"
#include "report/table.hpp"
#include "train/estimate.hpp"
#include "translate/loading.hpp"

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

// Candidates that differ only in decoding share their runs, so the first run translates the validation set for each.
const Candidate& chosen_decoding(const PlannedSystem& system, const CompareOptions& options) {
  const Trial trial(system.candidates[0], 0);
  if (trial.record().state != TrialState::finished) return system.candidates[0];
  const auto translator =
      load_translator(trial.folder(), {.threads = options.threads, .device = &named_device(options.device)});
  const TestSet& set = *system.validation;
  const Bleu bleu({.tokenizer = suitable_bleu_tokenizer(set.references)});
  std::vector<double> scores;
  for (const Candidate& candidate : system.candidates) {
    const auto lines = translate_set(*translator, set, {.search = candidate.final.decoding}, {.warn = false});
    const bool by_chrf = candidate.final.training.metric == ValidationMetric::chrf;
    scores.push_back(by_chrf ? Chrf().corpus_score(lines, set.references) : bleu.corpus_score(lines, set.references));
    log::info("{}: validation {} {:.2f}", candidate.name, by_chrf ? "chrF" : "BLEU", scores.back());
  }
  return system.candidates[std::ranges::max_element(scores) - scores.begin()];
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
  SystemRun& run = evaluator.add_run(trial.folder(), label, trial.candidate().final.decoding);
  run.seed = trial.seed();
  for (std::vector<LoggedPoint>* points : {&run.curves.train, &run.curves.valid}) {
    for (LoggedPoint& point : *points) point.seconds *= record.thread_seconds / record.seconds;
  }
}

WordCounts training_words(const DataConfig& data, BleuTokenizer tokenizer) {
  WordCounts counts(tokenizer);
  for (const CorpusConfig& corpus : data.train) {
    read_pairs(
        corpus, data.languages, [&](const TextPair& pair) { counts.add(pair.target); }, /*notices=*/false);
  }
  return counts;
}

std::string training_method(const Plan& plan) {
  std::string text = plan.budget + " We test the checkpoint that did best on the validation set.";
  const std::vector<Candidate>& candidates = plan.systems[0].candidates;
  if (candidates[0].tuned.empty()) return text;
  const size_t value_start = candidates[0].tuned.find('=') + 1;
  std::string values;
  for (const Candidate& candidate : candidates)
    values += (values.empty() ? "" : ", ") + candidate.tuned.substr(value_start);
  return fmt::format("{} For each system, the first seed's run chose {} on the validation set, from {}.", text,
                     candidates[0].tuned.substr(0, value_start - 1), values);
}

// Returns nothing if the stop flag was raised.
std::optional<Comparison> examine(const Plan& plan, const CompareOptions& options, const HeldFolder& out,
                                  const std::atomic<bool>* stop) {
  for (const Trial& trial : known_trials(plan)) {
    if (trial.record().state != TrialState::unfinished) continue;
    throw std::runtime_error(
        fmt::format("{} was moved or deleted meanwhile; the same command trains it again", trial.folder().string()));
  }
  Evaluator evaluator(plan.test, plan.outside, options, out);
  std::vector<Config> configs;
  for (const PlannedSystem& planned : plan.systems) {
    const Candidate& chosen = planned.validation ? chosen_decoding(planned, options) : *chosen_candidate(planned);
    configs.push_back(chosen.final);
    ComparedSystem& system = evaluator.add_system(planned.name);
    system.tuned = chosen.tuned;
    for (int repeat = 0; repeat < plan.seeds; ++repeat) {
      if (stop != nullptr && *stop) return {};
      add_trial(evaluator, system, Trial(chosen, repeat));
    }
  }
  Comparison comparison = evaluator.finish(differing_settings(configs), plan.notes);
  comparison.time_by_thread = true;
  comparison.training = training_method(plan);
  comparison.notes.insert(comparison.notes.begin(), plan.budget);
  if (!comparison.training_words) comparison.training_words = training_words(configs[0].data, comparison.tokenizer);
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
  std::map<Path, size_t> numbers;
  double total = 0;
  size_t number = 0;
  for (const Slot& slot : slots_of(plan)) {
    const bool known = slot.candidate != nullptr;
    const Candidate& candidate = known ? *slot.candidate : slot.system->candidates[0];
    const Trial trial(candidate, slot.repeat);
    const TrialState state = known ? trial.record().state : TrialState::unfinished;
    std::string time = state == TrialState::finished ? "finished" : "diverged";
    const auto [first, is_new] = numbers.try_emplace(trial.folder(), number + 1);
    if (state == TrialState::unfinished && !is_new) {
      time = fmt::format("as run {}", first->second);
    } else if (state == TrialState::unfinished) {
      if (!seconds.contains(&candidate)) seconds[&candidate] = seconds_for(candidate, options);
      total += seconds[&candidate];
      time = format_duration(seconds[&candidate]);
    }
    table.add_row({std::to_string(++number), known ? candidate.name : slot.system->name + ", as tuned",
                   std::to_string(trial.seed()), time});
  }
  return fmt::format("{}\n{} runs: about {} of training on {}, without validation and testing.\n", table.plain(),
                     number, format_duration(total),
                     options.device == "cpu" ? fmt::format("{} threads", options.threads) : "one card");
}

}  // namespace heed
