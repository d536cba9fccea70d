#include "interop/import.hpp"

#include "cli/command.hpp"
#include "cli/common_options.hpp"

namespace heed::cli {
namespace {

class Import final : public Command {
 public:
  void declare(CLI::App& app) override {
    add_path(app, "FOLDER", "", folder_, "A Hugging Face model, as downloaded")->required();
    add_path(app, "--out", "DIR", out_, "The model folder to write")->required();
    app.add_flag("--overwrite", overwrite_, "Replace a model that is already there");
  }
  void run() override { import_model(folder_, out_, overwrite_); }

 private:
  Path folder_;
  Path out_;
  bool overwrite_ = false;
};

}  // namespace

NamedCommand import_command() {
  return {"import", "Convert a T5, NLLB, M2M100, mBART or OPUS-MT model", std::make_unique<Import>()};
}

}  // namespace heed::cli
