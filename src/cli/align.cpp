#include "cli/command.hpp"
#include "cli/common_options.hpp"
#include "evaluate/align_files.hpp"

namespace heed::cli {
namespace {

class Align final : public Command {
 public:
  void declare(CLI::App& app) override {
    add_path(app, "MODEL", "", model_, model_help)->required();
    add_path(app, "--source", "FILE", files_.source, "One sentence a line, with spaces between words")->required();
    add_path(app, "--target", "FILE", files_.target, "Their translations, line for line")->required();
    add_path(app, "--reverse", "MODEL", reverse_, "A model of the other direction, for better links");
    add_path(app, "--gold", "FILE", files_.gold, "People's links, to measure the error rate against");
    app.add_flag("--json", files_.json, "Print the error rate as JSON, in place of the links")->needs("--gold");
    add_path(app, "-o,--output", "FILE", files_.output, "Default: standard output");
    declare_encoding(app, files_.encoding);
    declare_languages(app, loading_);
    declare_device(app, loading_.device);
    declare_settings(app, loading_.overrides, loading_.threads);
  }

  void run() override {
    loading_.output = files_.output;
    align_files(model_, reverse_, loading_, files_);
  }

 private:
  Path model_;
  Path reverse_;
  LoadSettings loading_;
  AlignFiles files_;
};

}  // namespace

NamedCommand align_command() {
  return {"align", "Link the words of sentences to those of their translations", std::make_unique<Align>()};
}

}  // namespace heed::cli
