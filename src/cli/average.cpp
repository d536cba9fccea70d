#include "checkpoint/average.hpp"

#include "checkpoint/model_folder.hpp"
#include "cli/command.hpp"
#include "cli/common_options.hpp"

namespace heed::cli {
namespace {

class Average final : public Command {
 public:
  void declare(CLI::App& app) override {
    add_path(app, "MODEL", "", model_, model_help)->required();
    add_path(app, "--out", "DIR", out_, "The model folder to write")->required();
    app.add_option("--last", last_, "How many checkpoints. Default: all that were kept")
        ->type_name("N")
        ->transform(whole_number(1, 10'000));
    app.add_flag("--overwrite", overwrite_, "Replace a model that is in DIR");
    declare_settings(app, overrides_, threads_);
  }

  void run() override { average_checkpoints(read_model_config(model_, overrides_), last_, out_, overwrite_); }

 private:
  Path model_;
  Path out_;
  int last_ = 0;
  bool overwrite_ = false;
  Overrides overrides_;
  int threads_ = 1;
};

}  // namespace

NamedCommand average_command() {
  return {"average", "Make a model from the mean of a run's last checkpoints", std::make_unique<Average>()};
}

}  // namespace heed::cli
