#include "train/trainer.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/log.hpp"
#include "io/json.hpp"
#include "models/shape.hpp"
#include "report/curves_page.hpp"

namespace heed {
namespace {

using Phase = TrainingProgress::Phase;

/// This is in nats for a token. Guessing among a million pieces costs 14.
constexpr double absurd_loss = 1000;
constexpr double seconds_between_curves = 15;

struct Cancelled : std::exception {};

}  // namespace

Trainer::Trainer(const Preparation& prepared, TrainStep& train_step, const RootRank& root,
                 const ModelFolderWriter& folder, MetricsLog& metrics, const TrainerOptions& options,
                 const RunningClock& clock)
    : prepared_(prepared),
      training_(prepared.config.training),
      train_step_(train_step),
      root_(root),
      folder_(folder),
      metrics_(metrics),
      options_(options),
      clock_(clock),
      record_(prepared.record),
      earlier_seconds_(record_.clock_seconds),
      batches_(prepared.batches()),
      validator_(prepared, train_step.device(), options.threads),
      budget_{.steps = step_limit(training_, batches_.batches_per_epoch())},
      schedule_(training_, budget_) {}

TrainingOutcome Trainer::until_end(bool has_checkpoint, bool has_best_model) {
  has_checkpoint_ = has_checkpoint;
  report(Phase::starting);
  if (options_.profile) train_step_.start_profile();
  if (!has_best_model && !replace_best_model()) return {Ending::paused, record_};

  // Each due validation and checkpoint comes before the next step, so a run resumed at any point repeats the same.
  std::optional<Ending> ending;
  for (bool first = true; !(ending = spent()); first = false) {
    if (validation_due() && !validate()) break;
    if ((ending = spent()) || must_pause()) break;
    if (unsaved_ && record_.step > 0 && record_.step % training_.checkpoint_every == 0) save_checkpoint();
    if (first) fit_schedule();
    take_step();
    if (since_curves_.seconds() > seconds_between_curves) draw_curves(true);
  }

  const bool finished = ending && finish(*ending);
  if (!finished) pause();
  draw_curves(!finished);
  return {finished ? *ending : Ending::paused, record_, profile()};
}

std::optional<Ending> Trainer::spent() const {
  if (record_.step == 0) return {};
  if (budget_.steps > 0 && record_.step >= budget_.steps) {
    return budget_.steps == training_.max_steps ? Ending::max_steps : Ending::max_epochs;
  }
  if (training_.patience > 0 && record_.validations_since_best >= training_.patience) return Ending::patience;
  if (seconds_to_deadline() <= step_seconds_ + save_seconds_) return Ending::max_minutes;
  return {};
}

bool Trainer::must_pause() const {
  return stop_raised() || (options_.stop_after > 0 && record_.step >= options_.stop_after);
}

double Trainer::seconds_to_deadline() const {
  if (training_.max_minutes == 0) return std::numeric_limits<double>::infinity();
  return training_.max_minutes * 60 - clock_seconds();
}

void Trainer::fit_schedule() {
  if (record_.step == 0) record_.clock_at_first_step = clock_seconds();
  if (training_.max_minutes > 0) {
    // Even if preparation took the whole budget, the run takes one step.
    budget_.seconds = std::max(training_.max_minutes * 60 - record_.clock_at_first_step, 1e-3);
  }
  schedule_ = Schedule(training_, budget_);
  log::info("schedule: {}, at {} steps an epoch; peak learning rate {:g}; {}; {} threads", budget_.describe(),
            batches_.batches_per_epoch(), training_.learning_rate, schedule_.describe(), options_.threads);
}

void Trainer::fill_batch(int64_t step) {
  if (std::exchange(batch_step_, step) == step) return;
  const Stopwatch watch;
  batches_.fill(step - 1, batch_);
  batching_seconds_ += watch.seconds();
}

void Trainer::take_step() {
  const double started = clock_.seconds();
  const int64_t step = record_.step + 1;
  const double rate_factor = schedule_.rate_factor(step, step == 1 ? 0 : budget_seconds_used());
  fill_batch(step);
  const int tokens = batch_.target.token_count();
  root_.send_step(batch_, step, rate_factor);
  const UpdateResult result = train_step_.update(batch_, step, rate_factor, [this, step] {
    if (step != budget_.steps) fill_batch(step + 1);
  });
  step_seconds_ = clock_.seconds() - started;

  record_.step = step;
  if (!result.applied) diverge("the loss or its gradient is not finite");
  if (result.loss > absurd_loss) diverge(fmt::format("the loss has grown to {:.3g}", result.loss));
  if (step == 1) record_.first_loss = result.loss;
  record_.tokens += tokens;
  record_.training_seconds += step_seconds_;
  record_.learning_rate = rate_factor * training_.learning_rate;
  record_.interval.tokens += tokens;
  record_.interval.total_loss += result.loss * tokens;
  record_.interval.seconds += step_seconds_;
  unsaved_ = true;
  if (step % training_.log_every == 0) {
    log_interval();
  } else {
    report(Phase::training);
  }
}

void Trainer::log_interval() {
  const LogInterval& interval = record_.interval;
  if (interval.tokens == 0) return;
  const OrderedJson line{
      {"event", "train"},
      {"step", record_.step},
      {"loss", interval.total_loss / static_cast<double>(interval.tokens)},
      {"learning_rate", record_.learning_rate},
      {"tokens", record_.tokens},
      {"seconds", record_.training_seconds},
      {"epochs", static_cast<double>(record_.step) / static_cast<double>(batches_.batches_per_epoch())}};
  metrics_.append(json_text(line));
  report(Phase::training, true);
  record_.interval = {};
  unsaved_ = true;
}

bool Trainer::validation_due() const {
  if (record_.validated_step == record_.step) return false;
  if (record_.step == 0) return !training_.init_from.empty();
  // So near the deadline, the time is better spent on the end of the schedule. The last validation follows anyway.
  const bool near_deadline = seconds_to_deadline() < 3 * validation_seconds_;
  return record_.step % training_.validate_every == 0 && !near_deadline;
}

bool Trainer::validate() {
  // Weights with no checkpoint beside them can then only be a finished model, which --resume must not replace.
  if (!has_checkpoint_) save_checkpoint();
  const double started = clock_.seconds();
  train_step_.release_scratch();
  return_free_memory();
  const ProgressCallback on_progress = [this](double share) {
    if (stop_raised()) throw Cancelled();
    report(Phase::validating, false, share);
  };
  ValidationScores scores;
  try {
    scores = validator_.run(train_step_.best_estimate(), record_.step, on_progress);
  } catch (const Cancelled&) {
    return false;
  }
  return_free_memory();
  if (!(scores.loss <= absurd_loss)) diverge(fmt::format("the validation loss is {:.3g}", scores.loss));

  const OrderedJson line{{"event", "valid"},    {"step", scores.step}, {"loss", scores.loss},
                         {"bleu", scores.bleu}, {"chrf", scores.chrf}, {"seconds", record_.training_seconds}};
  if (record_.validated_step != record_.step) metrics_.append(json_text(line));
  keep_if_best(scores);
  record_.validated_step = record_.step;
  unsaved_ = true;
  validation_seconds_ = clock_.seconds() - started;
  return true;
}

bool Trainer::replace_best_model() {
  // Patience goes on from where it was, so a run that it has ended stays finished.
  const int64_t since_best = record_.validations_since_best;
  record_.best = {};
  if (!validate()) return false;
  record_.validations_since_best = since_best;
  save_checkpoint();
  return true;
}

void Trainer::keep_if_best(const ValidationScores& scores) {
  if (!scores.beat(record_.best, training_.metric)) {
    ++record_.validations_since_best;
    log::info("the best model is still that of step {}", record_.best.step);
    return;
  }
  save_weights();
  record_.best = scores;
  record_.validations_since_best = 0;
}

void Trainer::save_weights() {
  DeviceWeightSource source(train_step_.best_estimate());
  folder_.save_weights(train_step_.parameters(), source, prepared_.corpus.tokenizers());
}

void Trainer::save_checkpoint() {
  const double started = clock_.seconds();
  record_.clock_seconds = clock_seconds();
  Checkpoints(folder_.path())
      .save(record_.step, train_step_.parameters(), train_step_.state(), record_.to_json(), metrics_.sync(),
            training_.keep_checkpoints);
  has_checkpoint_ = true;
  unsaved_ = false;
  save_seconds_ = clock_.seconds() - started;
}

void Trainer::draw_curves(bool training) {
  write_file(folder_.path() / curves_file_name, curves_page(read_curves(folder_.path()), training));
  since_curves_ = {};
}

bool Trainer::finish(Ending ending) {
  // The clock stops here, and at the deadline if that ended the run, so that --resume finds it finished.
  const double stopped = clock_seconds() + (ending == Ending::max_minutes ? std::max(seconds_to_deadline(), 0.0) : 0);
  log_interval();
  if (record_.validated_step != record_.step && !validate()) return false;
  earlier_seconds_ = stopped - clock_.seconds();
  if (unsaved_) save_checkpoint();
  return true;
}

void Trainer::pause() {
  if (unsaved_) save_checkpoint();
  // This line lies past the checkpoint, so a resumed run drops it, and ends with the metrics of an unbroken one.
  log_interval();
  if (record_.best.step < 0 && record_.step > 0) save_weights();
}

void Trainer::report(Phase phase, bool logged, std::optional<double> share) const {
  if (!options_.on_progress) return;
  const auto steps = static_cast<double>(record_.step);
  TrainingProgress progress{.phase = phase,
                            .step = record_.step,
                            .epochs = steps / static_cast<double>(batches_.batches_per_epoch()),
                            .share_done = share.value_or(budget_.share_used(record_.step, budget_seconds_used())),
                            .seconds_left = std::max(seconds_to_deadline(), 0.0),
                            .learning_rate = record_.learning_rate,
                            .logged = logged};
  if (budget_.steps > 0 && record_.step > 0) {
    const double by_steps = budget_seconds_used() / steps * static_cast<double>(budget_.steps - record_.step);
    progress.seconds_left = std::min(progress.seconds_left, by_steps);
  }
  if (const auto tokens = static_cast<double>(record_.interval.tokens); tokens > 0) {
    progress.loss = record_.interval.total_loss / tokens;
    progress.tokens_a_second = tokens / record_.interval.seconds;
  }
  options_.on_progress(progress);
}

void Trainer::diverge(std::string_view symptom) const {
  const std::string suspicion = formula_suspicion(prepared_.config.model);
  std::string message = fmt::format(
      "training diverged at step {}: {}. {} training.learning_rate (now {:g}), or raise training.warmup_steps",
      record_.step, symptom, suspicion.empty() ? "Lower" : suspicion + ". Otherwise lower", training_.learning_rate);
  if (record_.best.step >= 0) message += fmt::format(". The model of step {} is kept", record_.best.step);
  throw Diverged(message);
}

std::vector<ProfileEntry> Trainer::profile() const {
  const int64_t steps = record_.step - prepared_.record.step;
  if (!options_.profile || steps == 0) return {};
  std::vector<ProfileEntry> entries = train_step_.profile();
  entries.push_back({"batching", batching_seconds_, steps});
  double rest = (record_.training_seconds - prepared_.record.training_seconds) * options_.threads;
  for (const ProfileEntry& entry : entries) rest -= entry.seconds;
  entries.push_back({"waiting and the rest", std::max(rest, 0.0), steps});
  std::ranges::stable_sort(entries, std::greater(), &ProfileEntry::seconds);
  return entries;
}

}  // namespace heed
