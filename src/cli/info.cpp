#include "base/os/process.hpp"
#include "cli/command.hpp"
#include "cli/common_options.hpp"
#include "report/description.hpp"

namespace heed::cli {
namespace {

class Info final : public Command {
 public:
  void declare(CLI::App& app) override {
    add_path(app, "MODEL", "", model_, model_help);
    app.add_flag("--languages", languages_, "List only the model's languages")->needs("MODEL");
    declare_settings(app, overrides_, threads_);
  }

  void run() override {
    if (languages_) return print(list_languages(open_model(model_, overrides_)));
    const std::string model = model_.empty() ? "" : '\n' + format_facts(describe_model(open_model(model_, overrides_)));
    print(format_facts(describe_build(threads_)) + model);
  }

 private:
  Path model_;
  Overrides overrides_;
  bool languages_ = false;
  int threads_ = available_cores();
};

}  // namespace

NamedCommand info_command() { return {"info", "Describe this build, and a model", std::make_unique<Info>()}; }

}  // namespace heed::cli
