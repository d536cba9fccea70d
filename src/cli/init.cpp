#include "checkpoint/model_files.hpp"
#include "cli/command.hpp"
#include "cli/common_options.hpp"
#include "config/starter_config.hpp"

namespace heed::cli {
namespace {

class Init final : public Command {
 public:
  void declare(CLI::App& app) override {
    add_path(app, "CONFIG", "", file_, "The file to write. Default: heed.json");
    CLI::Option* source = add_path(app, "--source", "FILE", choices_.corpus.source, "Sentences, one a line");
    source->needs(add_path(app, "--target", "FILE", choices_.corpus.target, "Their translations")->needs(source));
    add_path(app, "--file", "FILE", choices_.corpus.file, "Pairs, as TSV, CSV, JSON Lines, TMX or PO")
        ->excludes("--source");
    app.add_option("--source-language", choices_.languages.source, "Default: the ending of --source")
        ->type_name("CODE");
    app.add_option("--target-language", choices_.languages.target, "Default: the ending of --target")
        ->type_name("CODE");
    add_choice<bool>(app, "--architecture", choices_.recurrent, {{"transformer", false}, {"rnn", true}},
                     "Default: transformer");
    app.add_option("--minutes", choices_.minutes, "Time to train. Default: 10")
        ->type_name("X")
        ->transform(number_like("training.max_minutes"));
    app.add_flag("--overwrite", choices_.overwrite, "Replace CONFIG if it exists");
  }

  void run() override {
    refuse_model_file(file_);
    write_starter_config(file_, choices_);
  }

 private:
  Path file_ = "heed.json";
  StarterChoices choices_;
};

}  // namespace

NamedCommand init_command() {
  return {"init", "Write a commented config for your own files", std::make_unique<Init>()};
}

}  // namespace heed::cli
