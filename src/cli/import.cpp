#include "interop/import.hpp"

#include "cli/command.hpp"

namespace heed::cli {
namespace {

class Import final : public Command {
 public:
  void declare(Options& options) override {
    options.path("FOLDER", "", folder_, "A Hugging Face MarianMT model, as downloaded").required();
    options.path("--out", "DIR", out_, "The model folder to write").required();
    options.flag("--overwrite", overwrite_, "Replace a model that is already there");
  }
  void run() override { import_marian(folder_, out_, overwrite_); }

 private:
  Path folder_;
  Path out_;
  bool overwrite_ = false;
};

}  // namespace

NamedCommand import_command() {
  return {"import", "Convert an OPUS-MT model into a model folder", std::make_unique<Import>()};
}

}  // namespace heed::cli
