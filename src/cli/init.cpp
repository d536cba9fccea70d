#include "base/error.hpp"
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
    // Each takes one value at a time, since CONFIG may follow it.
    const auto add_files = [&](const char* name, std::vector<Path>& paths, const char* help) {
      return add_paths(app, name, "FILE", paths, help)->expected(1)->allow_extra_args(false);
    };
    CLI::Option* source = add_files("--source", sources_, "Sentences, one a line; may be repeated");
    source->needs(add_files("--target", targets_, "Their translations")->needs(source));
    add_files("--file", files_, "Pairs: a table, a translation memory, a folder or an archive; may be repeated");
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
    if (sources_.size() != targets_.size()) refuse("give one --target for each --source");
    for (size_t index = 0; index < sources_.size(); ++index) {
      choices_.corpora.push_back({.source = sources_[index], .target = targets_[index]});
    }
    for (const Path& pairs : files_) choices_.corpora.push_back({.file = pairs});
    write_starter_config(file_, choices_);
  }

 private:
  Path file_ = "heed.json";
  std::vector<Path> sources_;
  std::vector<Path> targets_;
  std::vector<Path> files_;
  StarterChoices choices_;
};

}  // namespace

NamedCommand init_command() {
  return {"init", "Write a commented config for your own files", std::make_unique<Init>()};
}

}  // namespace heed::cli
