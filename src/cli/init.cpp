#include "cli/command.hpp"
#include "config/starter_config.hpp"

namespace heed::cli {
namespace {

class Init final : public Command {
 public:
  void declare(Options& options) override {
    options.path("CONFIG", "", file_, "The file to write. Default: heed.json");
    options.path("--source", "FILE", choices_.corpus.source, "Sentences, one a line").needs("--target");
    options.path("--target", "FILE", choices_.corpus.target, "Their translations").needs("--source");
    options.path("--file", "FILE", choices_.corpus.file, "Pairs, as TSV, CSV, JSON Lines, TMX or PO")
        .excludes("--source");
    options.text("--source-language", "CODE", choices_.languages.source, "Default: the ending of --source");
    options.text("--target-language", "CODE", choices_.languages.target, "Default: the ending of --target");
    options.choice("--architecture", choices_.recurrent, {{"transformer", false}, {"rnn", true}},
                   "Default: transformer");
    options.real("--minutes", choices_.minutes, {0.01, 100'000}, "Time to train. Default: 10");
    options.flag("--overwrite", choices_.overwrite, "Replace CONFIG if it exists");
  }

  void run() override { write_starter_config(file_, choices_); }

 private:
  Path file_ = "heed.json";
  StarterChoices choices_;
};

}  // namespace

NamedCommand init_command() {
  return {"init", "Write a commented config for your own files", std::make_unique<Init>()};
}

}  // namespace heed::cli
