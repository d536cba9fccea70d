#include <limits>

#include "backend/registry.hpp"
#include "base/os/process.hpp"
#include "base/os/signals.hpp"
#include "cli/command.hpp"
#include "cli/common_options.hpp"
#include "cli/display.hpp"
#include "train/distributed/ranks.hpp"
#include "train/estimate.hpp"
#include "train/train.hpp"

namespace heed::cli {
namespace {

class Train final : public Command {
 public:
  void declare(CLI::App& app) override {
    add_path(app, "CONFIG", "", config_, "A JSON config")->required();
    app.add_flag("--resume", resume_, "Go on from the last checkpoint, or start if there is none");
    app.add_flag("--overwrite", overwrite_, "Delete the run in the output folder and start again")
        ->excludes("--resume");
    app.add_option("--stop-after", wanted_.stop_after, "Pause after step N, leaving the schedule as it is")
        ->type_name("N")
        ->transform(whole_number(1, std::numeric_limits<int64_t>::max()));
    app.add_flag("--dry-run", dry_run_, "Check the config and the data, and estimate time and memory");
    app.add_flag("--profile", wanted_.profile, "Print a table of time by op at the end");
    declare_device(app, device_);
    declare_settings(app, overrides_, wanted_.threads);
  }

  void run() override {
    wanted_.device = &named_device(device_, rank_on_machine());
    const std::unique_ptr<Communicator> ranks = join_ranks();
    if (ranks && ranks->rank() > 0) {
      // Rank 0 decides when to stop, and needs this one until it has saved.
      stop_gently();
      if (!dry_run_) follow(*ranks, wanted_.threads, wanted_.device);
      return;
    }
    wanted_.ranks = ranks.get();
    const Config config = read_config(config_, overrides_);
    if (resume_) wanted_.existing = ExistingRun::resume;
    if (overwrite_) wanted_.existing = ExistingRun::overwrite;
    if (dry_run_) {
      print(format_facts(estimate_run(config, wanted_).facts()));
      return;
    }
    TrainingDisplay display;
    wanted_.stop = &stop_flag();
    wanted_.on_progress = [&display](const TrainingProgress& now) {
      if (now.phase == TrainingProgress::Phase::starting) stop_gently();
      display.show(now);
    };
    const TrainingOutcome outcome = train_model(config, wanted_);
    display.erase();
    if (!outcome.profile.empty()) print(format_profile(outcome.profile));
  }

 private:
  Path config_;
  Overrides overrides_;
  std::string device_ = "cpu";
  bool resume_ = false;
  bool overwrite_ = false;
  bool dry_run_ = false;
  TrainerOptions wanted_;
};

}  // namespace

NamedCommand train_command() { return {"train", "Train or fine-tune a model", std::make_unique<Train>()}; }

}  // namespace heed::cli
