#include "base/os/process.hpp"
#include "cli/command.hpp"
#include "cli/common_options.hpp"
#include "report/description.hpp"
#include "report/device_check.hpp"

namespace heed::cli {
namespace {

class Info final : public Command {
 public:
  void declare(CLI::App& app) override {
    add_path(app, "MODEL", "", model_, model_help);
    app.add_flag("--languages", languages_, "List only the model's languages")->needs("MODEL");
    app.add_option("--check-device", device_, "Run every kernel against the reference, on cuda, opencl or one card")
        ->type_name("NAME")
        ->excludes("MODEL");
    app.add_flag("--short", is_short_, "Check only at one size, as the first use of a card does")
        ->needs("--check-device");
    app.add_flag("--json", json_, "Give that result as JSON")->needs("--check-device");
    declare_settings(app, overrides_, threads_);
  }

  void run() override {
    if (device_) return check_device();
    if (languages_) return print(list_languages(open_model(model_, overrides_)));
    const std::string model = model_.empty() ? "" : '\n' + format_facts(describe_model(open_model(model_, overrides_)));
    print(format_facts(describe_build(threads_)) + model);
  }

 private:
  void check_device() const {
    const Device& device = unchecked_device(*device_);
    const std::vector<KernelCheck> checks =
        heed::check_device(device, is_short_ ? CheckDepth::short_form : CheckDepth::full);
    print(format_device_check(device, checks, json_));
    if (!std::ranges::all_of(checks, &KernelCheck::passed))
      throw std::runtime_error(device.name() + " computes wrong numbers; update its driver, or use --device cpu");
  }

  std::optional<std::string> device_;
  bool is_short_ = false;
  bool json_ = false;
  Path model_;
  Overrides overrides_;
  bool languages_ = false;
  int threads_ = available_cores();
};

}  // namespace

NamedCommand info_command() { return {"info", "Describe this build, and a model", std::make_unique<Info>()}; }

}  // namespace heed::cli
