#include <limits>

#include "base/log.hpp"
#include "cli/command.hpp"
#include "cli/common_options.hpp"
#include "cli/print.hpp"
#include "cli/signals.hpp"
#include "train/estimate.hpp"
#include "train/trainer.hpp"
#include "translate/progress_bar.hpp"

namespace heed::cli {
namespace {

void show_training(const TrainingProgress& now, ProgressBar& bar) {
  if (now.phase == TrainingProgress::Phase::starting) {
    stop_gently();
  } else if (now.phase == TrainingProgress::Phase::validating) {
    if (bar.due()) bar.draw(now.share_done, fmt::format("validating step {}", now.step));
  } else if (bar.due()) {
    bar.draw(now.share_done, fmt::format("step {}, loss {:.3f}, {:.0f} tokens/s, {} left", now.step, now.loss,
                                         now.tokens_a_second, format_duration(now.seconds_left)));
  } else if (now.logged && !bar.visible()) {
    log::info("step {}, epoch {:.2f}: loss {:.3f}, learning rate {:.2e}, {:.0f} tokens/s, {} left", now.step,
              now.epochs, now.loss, now.learning_rate, now.tokens_a_second, format_duration(now.seconds_left));
  }
}

class Train final : public Command {
 public:
  void declare(Options& options) override {
    options.path("CONFIG", "", config_, "A JSON config").required();
    options.flag("--resume", resume_, "Go on from the last checkpoint, or start if there is none");
    options.flag("--overwrite", overwrite_, "Delete the run in the output folder and start again").excludes("--resume");
    options.integer("--stop-after", wanted_.stop_after, {1, std::numeric_limits<int64_t>::max()},
                    "Pause after step N, leaving the schedule as it is");
    options.flag("--dry-run", dry_run_, "Check the config and the data, and estimate time and memory");
    options.flag("--profile", wanted_.profile, "Print a table of time by op at the end");
    declare_settings(options, overrides_, wanted_.threads);
  }

  void run() override {
    const Config config = read_config(config_, overrides_);
    if (resume_) wanted_.existing = ExistingRun::resume;
    if (overwrite_) wanted_.existing = ExistingRun::overwrite;
    if (dry_run_) {
      print(format_facts(estimate_run(config, wanted_).facts()));
      return;
    }
    ProgressBar bar;
    wanted_.stop = &stop_flag();
    wanted_.on_progress = [&bar](const TrainingProgress& now) { show_training(now, bar); };
    const TrainingOutcome outcome = train(config, wanted_);
    if (!outcome.profile.empty()) print(format_profile(outcome.profile));
  }

 private:
  Path config_;
  Overrides overrides_;
  bool resume_ = false;
  bool overwrite_ = false;
  bool dry_run_ = false;
  TrainOptions wanted_;
};

}  // namespace

NamedCommand train_command() { return {"train", "Train or fine-tune a model", std::make_unique<Train>()}; }

}  // namespace heed::cli
