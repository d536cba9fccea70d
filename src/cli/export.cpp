#include "interop/export.hpp"

#include "cli/command.hpp"
#include "cli/common_options.hpp"

namespace heed::cli {
namespace {

class Export final : public Command {
 public:
  void declare(Options& options) override {
    options.path("MODEL", "", model_, model_help).required();
    options.choice("--format", exporter_, {{"ctranslate2", export_ctranslate2}}, "Default: ctranslate2");
    options.path("--out", "DIR", out_, "The folder to write").required();
    options.flag("--overwrite", overwrite_, "Replace an earlier export in DIR");
    declare_settings(options, overrides_, threads_);
  }

  void run() override { exporter_(open_model(model_, overrides_), out_, overwrite_); }

 private:
  Path model_;
  void (*exporter_)(const SavedModel&, const Path&, bool) = export_ctranslate2;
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
