#include "interop/export.hpp"

#include "cli/command.hpp"
#include "cli/common_options.hpp"

namespace heed::cli {
namespace {

class Export final : public Command {
 public:
  void declare(CLI::App& app) override {
    add_path(app, "MODEL", "", model_, model_help)->required();
    app.add_option("--format", format_, "Default: ctranslate2")
        ->type_name("ctranslate2")
        ->check(CLI::IsMember({"ctranslate2"}).description(""));
    add_path(app, "--out", "DIR", out_, "The folder to write")->required();
    app.add_flag("--overwrite", overwrite_, "Replace an earlier export in DIR");
    declare_settings(app, overrides_, threads_);
  }

  void run() override { export_ctranslate2(open_model(model_, overrides_), out_, overwrite_); }

 private:
  Path model_;
  std::string format_;
  Path out_;
  bool overwrite_ = false;
  Overrides overrides_;
  int threads_ = 1;
};

}  // namespace

NamedCommand export_command() {
  return {"export", "Convert a Transformer for CTranslate2", std::make_unique<Export>()};
}

}  // namespace heed::cli
