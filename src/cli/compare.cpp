#include "base/error.hpp"
#include "base/os/process.hpp"
#include "base/os/signals.hpp"
#include "cli/command.hpp"
#include "cli/common_options.hpp"
#include "experiment/experiment.hpp"
#include "experiment/finished_systems.hpp"

namespace heed::cli {
namespace {

class Compare final : public Command {
 public:
  void declare(CLI::App& app) override {
    add_path(app, "CONFIG", "", config_, "A config or an experiment file: train its variants, then compare them");
    add_paths(app, "--models", "MODEL", models_, "Compare trained models. The first is the baseline")
        ->excludes("CONFIG");
    add_paths(app, "--hypotheses", "FILE", hypotheses_, "Compare any systems' translations. The first is the baseline")
        ->excludes("CONFIG")
        ->excludes("--models");
    add_path(app, "--out", "DIR", shared_.out, "For the report and the runs")->required();
    add_setting(app, "--vary", "KEY=A,B,C", vary_, "Try each value; several make a grid")->needs("CONFIG");
    app.add_option("--tune", tune_, "Pick a value for each variant, on validation data")
        ->type_name("KEY=A,B,C")
        ->needs("CONFIG");
    app.add_option("--seeds", experiment_.seeds, "Runs of each variant. Default: 1")
        ->type_name("N")
        ->transform(whole_number(1, 1000))
        ->needs("CONFIG");
    add_choice<EqualBudget>(app, "--equal", experiment_.equal,
                            {{"steps", EqualBudget::steps}, {"minutes", EqualBudget::minutes}},
                            "The budget that variants share. Default: steps")
        ->needs("CONFIG");
    app.add_flag("--dry-run", dry_run_, "Check every variant, and list the runs with their time")->needs("CONFIG");
    app.add_option("--run", experiment_.only_run, "Train only run N of that list")
        ->type_name("N")
        ->transform(whole_number(1, 1'000'000'000))
        ->needs("CONFIG")
        ->excludes("--dry-run");
    add_path(app, "--source", "FILE", shared_.source, "The test set's source. Default: data.test");
    add_paths(app, "--reference", "FILE", shared_.references, "One or more reference translations, line for line");
    for (const char* name : {"--source", "--hypotheses"}) app.get_option(name)->needs("--reference");
    app.add_option("--tokenize", tokenize_, "For BLEU. Default: as suits the references")
        ->type_name("13a|zh|char|intl|none");
    declare_encoding(app, shared_.encoding);
    declare_device(app, shared_.device);
    declare_settings(app, shared_.overrides, shared_.threads);
  }

  void run() override {
    if (config_.empty() && models_.empty() && hypotheses_.empty()) {
      refuse("give a CONFIG, --models or --hypotheses. See `heed compare --help`");
    }
    if (hypotheses_.empty() && shared_.source.empty() && !shared_.references.empty()) {
      refuse("--reference needs --source, for the models to translate");
    }
    if (std::filesystem::exists(shared_.out) && !std::filesystem::is_directory(shared_.out)) {
      refuse("--out: {} is a file, and a folder is needed", shared_.out.string());
    }
    if (!tokenize_.empty()) shared_.tokenizer = parse_bleu_tokenizer(tokenize_);
    if (!config_.empty()) {
      print(of_experiment());
    } else {
      print(models_.empty() ? compare_hypotheses(hypotheses_, shared_) : compare_models(models_, shared_));
    }
  }

 private:
  std::string of_experiment() {
    for (const std::string& text : vary_) experiment_.vary.push_back(parse_sweep(text, "--vary"));
    if (!tune_.empty()) experiment_.tune = parse_sweep(tune_, "--tune");
    experiment_.stop = &stop_flag();
    experiment_.on_training = stop_gently;
    return (dry_run_ ? describe_experiment : run_experiment)(config_, shared_, experiment_);
  }

  Path config_;
  std::vector<Path> models_;
  std::vector<Path> hypotheses_;
  std::vector<std::string> vary_;
  std::string tune_;
  std::string tokenize_;
  bool dry_run_ = false;
  CompareOptions shared_;
  ExperimentOptions experiment_;
};

}  // namespace

NamedCommand compare_command() {
  return {"compare", "Train variants, or take models or translations, and report which is better",
          std::make_unique<Compare>()};
}

}  // namespace heed::cli
