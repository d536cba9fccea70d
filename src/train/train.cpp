#include "train/train.hpp"

#include "base/error.hpp"
#include "base/log.hpp"
#include "train/loss_rise.hpp"
#include "train/resume.hpp"
#include "train/trainer.hpp"

namespace heed {
namespace {

std::optional<Checkpoint> checkpoint_to_resume(const ModelFolderWriter& folder, ExistingRun existing) {
  if (!folder.holds_run() || existing == ExistingRun::overwrite) return {};
  const std::string name = folder.name().string();
  if (existing == ExistingRun::refuse) {
    refuse("{} already holds a run; add --resume to go on with it, or --overwrite to delete it and start again", name);
  }
  std::optional<Checkpoint> checkpoint = Checkpoints(name).newest();
  if (!checkpoint && std::filesystem::exists(folder.path() / weights_file_name)) {
    refuse(
        "{} holds a model but no checkpoint to resume from. To go on from its weights, train a new output with "
        "training.init_from set to this folder; --overwrite deletes it and starts again",
        name);
  }
  return checkpoint;
}

std::string reason_for(Ending ending, const TrainingConfig& training) {
  switch (ending) {
    case Ending::max_steps:
      return fmt::format("training.max_steps ({}) was reached", training.max_steps);
    case Ending::max_epochs:
      return fmt::format("training.max_epochs ({}) was reached", training.max_epochs);
    case Ending::max_minutes:
      return fmt::format("training.max_minutes ({:g}) was reached", training.max_minutes);
    default:
      return fmt::format("training.patience ran out, with no better score in {} validations", training.patience);
  }
}

void log_outcome(const TrainingOutcome& outcome, const Path& output, const TrainingConfig& training,
                 const Path& folder) {
  const RunRecord& record = outcome.record;
  if (folder != output) {
    log::warn("{} was renamed while this run trained. To go on with the run, set output to {}", output.string(),
              folder.string());
  }
  if (outcome.ending == Ending::paused) {
    log::info("paused after step {}; the same command with --resume goes on", record.step);
    return;
  }
  log::info("finished at step {}: {}. Training took {}, at {:.0f} target tokens a second", record.step,
            reason_for(outcome.ending, training), format_duration(record.training_seconds),
            static_cast<double>(record.tokens) / record.training_seconds);
  if (record.best.step < 0) return;
  log::info("the best model, of step {} (BLEU {:.2f}, chrF {:.2f}, loss {:.3f}), is in {}", record.best.step,
            record.best.bleu, record.best.chrf, record.best.loss, folder.string());
  if (record.best.step == 0) log::warn("fine-tuning did not improve on training.init_from, so its weights were kept");
}

}  // namespace

TrainingOutcome train_model(Config config, const TrainerOptions& options) {
  const RunningClock clock;
  const Device& device = choose_device(options.device);
  const ModelFolderWriter folder(config.output);
  config.output = folder.name();
  std::optional<Checkpoint> checkpoint = checkpoint_to_resume(folder, options.existing);
  const RootRank root(options.ranks, device.training_threads(options.threads));
  if (options.ranks != nullptr)
    log::info("{} ranks, with {} threads in all", options.ranks->size(), root.all_threads());
  Preparation prepared = prepare(config, checkpoint, {options.threads, root.all_threads(), &device});
  return_free_memory();

  const Tokenizers& tokenizers = prepared.corpus.tokenizers();
  root.send_model(prepared.config, tokenizers.shape());
  TrainStep train_step(prepared.config, tokenizers.shape(), device, options.threads, options.ranks);
  if (prepared.base_weights) {
    upload_weights(train_step.parameters(), *std::exchange(prepared.base_weights, {}), train_step.weights());
  }
  const bool resumed = checkpoint.has_value();
  bool has_best_model = true;
  if (resumed) {
    restore_state(*checkpoint, train_step);
    has_best_model = recover_best_model(folder, prepared, train_step.parameters());
    folder.save_config(prepared.config);
    log::info("resuming {} from step {}", config.output.string(), prepared.record.step);
  } else {
    folder.start(prepared.config, tokenizers);
  }
  MetricsLog metrics(folder.path(), resumed ? checkpoint->metrics_bytes() : 0);
  checkpoint.reset();
  root.send_state(train_step, prepared.record.step);

  TrainingOutcome outcome =
      Trainer(prepared, train_step, root, folder, metrics, options, clock).until_end(resumed, has_best_model);
  root.dismiss();
  log_outcome(outcome, config.output, prepared.config.training, folder.name());
  if (outcome.ending != Ending::paused) {
    outcome.warning = loss_rise_warning(outcome.record.first_loss, read_curves(folder.path()),
                                        prepared.config.training.learning_rate);
  }
  if (!outcome.warning.empty()) log::warn("{}", outcome.warning);
  return outcome;
}

}  // namespace heed
