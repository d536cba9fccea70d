#include "cli/command.hpp"
#include "cli/common_options.hpp"
#include "cli/print.hpp"
#include "report/description.hpp"

namespace heed::cli {
namespace {

class Info final : public Command {
 public:
  void declare(Options& options) override {
    options.path("MODEL", "", model_, model_help);
    declare_settings(options, overrides_, threads_);
  }

  void run() override {
    const std::string model = model_.empty() ? "" : '\n' + format_facts(describe_model(open_model(model_, overrides_)));
    print(format_facts(describe_build(threads_)) + model);
  }

 private:
  Path model_;
  Overrides overrides_;
  int threads_ = available_cores();
};

}  // namespace

NamedCommand info_command() { return {"info", "Describe this build, and a model", std::make_unique<Info>()}; }

}  // namespace heed::cli
