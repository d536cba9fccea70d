#include "experiment/trial.hpp"

#include <array>
#include <fstream>

#include "base/error.hpp"
#include "base/log.hpp"
#include "checkpoint/model_folder.hpp"
#include "io/json_object.hpp"

namespace heed {
namespace {

constexpr std::array<std::string_view, 3> state_names{"unfinished", "finished", "diverged"};

TrialRecord parse_record(std::string_view text) {
  const JsonObject object(text);
  TrialRecord record;
  std::string state;
  object.get("state", state);
  for (size_t index = 0; index < state_names.size(); ++index) {
    if (state == state_names[index]) record.state = static_cast<TrialRecord::State>(index);
  }
  object.get("failure", record.failure);
  object.get("seconds", record.seconds);
  object.get("thread_seconds", record.thread_seconds);
  object.get("best_step", record.best.step);
  object.get("loss", record.best.loss);
  object.get("bleu", record.best.bleu);
  object.get("chrf", record.best.chrf);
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
  if (!std::filesystem::exists(file) || !std::filesystem::exists(folder() / config_file_name)) return {};
  try {
    return parse_record(read_file(file));
  } catch (const InputError& error) {
    refuse("{} is damaged ({}); delete it, and the run goes on from its checkpoint", file.string(), error.what());
  }
}

void Trial::save(const TrialRecord& record) const {
  JsonObject object;
  object.set("state", state_names[static_cast<size_t>(record.state)]).set("failure", record.failure);
  object.set("seconds", record.seconds).set("thread_seconds", record.thread_seconds).set("best_step", record.best.step);
  object.set("loss", record.best.loss).set("bleu", record.best.bleu).set("chrf", record.best.chrf);
  write_file(beside_folder(".json"), object.text() + '\n');
}

TrialRecord Trial::advance(TrainerOptions options) const {
  TrialRecord result = record();
  std::filesystem::create_directories(folder().parent_path());
  std::ofstream file(beside_folder(".log"), std::ios::app);
  const log::Redirect to_file([&](log::Level level, std::string_view message) {
    file << (level == log::Level::info ? "" : "warning: ") << message << '\n' << std::flush;
  });
  options.existing = ExistingRun::resume;
  try {
    const TrainingOutcome outcome = train_model(config_, options);
    if (outcome.ending != Ending::paused) result.state = TrialRecord::State::finished;
    result.thread_seconds += (outcome.record.training_seconds - result.seconds) * options.threads;
    result.seconds = outcome.record.training_seconds;
    result.best = outcome.record.best;
  } catch (const Diverged& error) {
    log::warn("{}", error.what());
    result.state = TrialRecord::State::diverged;
    result.failure = error.what();
  }
  save(result);
  return result;
}

}  // namespace heed
