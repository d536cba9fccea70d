#include "base/os/process.hpp"
#include "base/os/signals.hpp"
#include "cli/command.hpp"
#include "cli/common_options.hpp"
#include "experiment/experiment.hpp"
#include "experiment/finished_systems.hpp"
#include "experiment/outside.hpp"
#include "report/report.hpp"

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
    add_setting(app, "--system", "NAME=FILE,FILE", systems_, "Add a system's translations, with a file for each seed");
    add_setting(app, "--scores", "NAME=FILE,FILE", scores_, "Add a metric, with sentence scores for each output");
    add_setting(app, "--lower-is-better", "NAME", shared_.lower_is_better, "Says so of a metric of --scores");
    app.add_option("--metric", shared_.metric, "The one that gives the verdicts. Default: bleu")
        ->type_name("bleu|chrf|ter|loss|NAME");
    add_path(app, "--frequencies", "FILE", shared_.frequencies, "The training text, for accuracy by word frequency");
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
    CLI::Option* redraw = add_path(app, "--redraw", "FILE", redraw_, "Draw a report again from its results.json");
    for (const char* name : {"CONFIG", "--models", "--hypotheses", "--system", "--scores", "--metric", "--frequencies",
                             "--reference", "--tokenize"})
      redraw->excludes(name);
    app.parse_complete_callback([this, &app] { read_outside_options(app); });
    declare_device(app, shared_.device);
    declare_settings(app, shared_.overrides, shared_.threads);
  }

  void run() override {
    if (!redraw_.empty()) return print(redraw_report(redraw_, shared_.out));
    if (!tokenize_.empty()) shared_.tokenizer = parse_bleu_tokenizer(tokenize_);
    check_comparison(shared_, !config_.empty() || !models_.empty());
    if (!config_.empty()) {
      print(of_experiment());
    } else {
      print(models_.empty() ? compare_translations(shared_) : compare_models(models_, shared_));
    }
  }

 private:
  // The systems keep the order in which they were written.
  void read_outside_options(const CLI::App& app) {
    auto hypothesis = hypotheses_.begin();
    auto system = systems_.begin();
    for (const CLI::Option* option : app.parse_order()) {
      if (option->get_name() == "--hypotheses" && hypothesis != hypotheses_.end()) {
        shared_.outside_systems.push_back({"", {*hypothesis++}});
      } else if (option->get_name() == "--system" && system != systems_.end()) {
        shared_.outside_systems.push_back(parse_named_files(*system++, "--system"));
      }
    }
    for (const std::string& text : scores_) shared_.outside_scores.push_back(parse_named_files(text, "--scores"));
  }

  std::string of_experiment() {
    for (const std::string& text : vary_) experiment_.vary.push_back(parse_sweep(text, "--vary"));
    if (!tune_.empty()) experiment_.tune = parse_sweep(tune_, "--tune");
    experiment_.stop = &stop_flag();
    experiment_.on_training = stop_gently;
    return (dry_run_ ? describe_experiment : run_experiment)(config_, shared_, experiment_);
  }

  Path config_;
  Path redraw_;
  std::vector<Path> models_;
  std::vector<Path> hypotheses_;
  std::vector<std::string> systems_;
  std::vector<std::string> scores_;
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
