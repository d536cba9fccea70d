#include "experiment/trial.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <fstream>
#include <system_error>
#include <utility>

#include "base/error.hpp"
#include "base/log.hpp"
#include "checkpoint/model_folder.hpp"
#include "experiment/run_folders.hpp"

namespace heed {
namespace {

using StateName = std::pair<TrialRecord::State, std::string_view>;
constexpr std::array<StateName, 3> state_names{{{TrialRecord::State::unfinished, "unfinished"},
                                                {TrialRecord::State::finished, "finished"},
                                                {TrialRecord::State::diverged, "diverged"}}};

TrialRecord parse_record(std::string_view text) {
  const auto object = nlohmann::ordered_json::parse(text);
  TrialRecord record;
  const auto state = std::ranges::find(state_names, object.at("state").get<std::string>(), &StateName::second);
  if (state != state_names.end()) record.state = state->first;
  object.at("failure").get_to(record.failure);
  object.at("seconds").get_to(record.seconds);
  object.at("thread_seconds").get_to(record.thread_seconds);
  object.at("best_step").get_to(record.best.step);
  object.at("loss").get_to(record.best.loss);
  object.at("bleu").get_to(record.best.bleu);
  object.at("chrf").get_to(record.best.chrf);
  return record;
}

}  // namespace

Trial::Trial(const Candidate& candidate, int repeat) : candidate_(&candidate), config_(candidate.config) {
  config_.seed += repeat;
  config_.given.insert("seed");
  config_.output /= fmt::format("seed-{}", config_.seed);
}

std::string Trial::name() const { return fmt::format("{}, seed {}", candidate_->name, seed()); }

TrialRecord Trial::record() const {
  const Path file = beside_folder(".json");
  // Deleting a run's folder is the way to have it trained again.
  if (!std::filesystem::exists(file) || !std::filesystem::exists(config_.output / config_file_name)) return {};
  try {
    TrialRecord record = parse_record(read_file(file));
    // Resuming such a run rebuilds its weights.
    if (record.state == TrialRecord::State::finished && !std::filesystem::exists(config_.output / weights_file_name)) {
      record.state = TrialRecord::State::unfinished;
    }
    return record;
  } catch (const nlohmann::json::exception& error) {
    refuse("{} is damaged ({}); delete it, and the run goes on from its checkpoint", present_name(file).string(),
           error.what());
  }
}

void Trial::save(const TrialRecord& record) const {
  const nlohmann::ordered_json object{
      {"state", std::ranges::find(state_names, record.state, &StateName::first)->second},
      {"failure", record.failure},
      {"seconds", record.seconds},
      {"thread_seconds", record.thread_seconds},
      {"best_step", record.best.step},
      {"loss", record.best.loss},
      {"bleu", record.best.bleu},
      {"chrf", record.best.chrf}};
  // The failure may quote a path, whose bytes need not be UTF-8.
  write_file(beside_folder(".json"), object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n');
}

TrialRecord Trial::advance(TrainerOptions options) const {
  TrialRecord result = record();
  save_probe(*candidate_);
  const HeldFolder held(config_.output);
  std::ofstream file(beside_folder(".log"), std::ios::app);
  const log::Redirect to_file([&](log::Level level, std::string_view message) {
    file << (level == log::Level::info ? "" : "warning: ") << message << '\n' << std::flush;
  });
  options.existing = ExistingRun::resume;
  try {
    const TrainingOutcome outcome = train_model(config_, options);
    if (!outcome.warning.empty()) log::write_to_stderr(log::Level::warning, name() + ": " + outcome.warning);
    if (outcome.ending != Ending::paused) result.state = TrialRecord::State::finished;
    result.thread_seconds += (outcome.record.training_seconds - result.seconds) *
                             choose_device(options.device).training_threads(options.threads);
    result.seconds = outcome.record.training_seconds;
    result.best = outcome.record.best;
  } catch (const Diverged& error) {
    log::warn("{}", error.what());
    result.state = TrialRecord::State::diverged;
    result.failure = error.what();
  }
  // If this run's own folder was renamed, the record beside its old name may by now be another run's.
  if (std::error_code absent; !std::filesystem::equivalent(held.path(), config_.output, absent)) return {};
  save(result);
  return result;
}

}  // namespace heed
