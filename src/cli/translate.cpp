#include "cli/command.hpp"
#include "cli/common_options.hpp"
#include "translate/streams.hpp"

namespace heed::cli {
namespace {

class Translate final : public Command {
 public:
  void declare(CLI::App& app) override {
    add_path(app, "MODEL", "", model_, model_help)->required();
    add_path(app, "-i,--input", "FILE", files_.input, "One sentence a line. Default: standard input");
    declare_output(app, files_.output, files_.format);
    declare_encoding(app, files_.encoding);
    declare_sentences(app, wanted_.sentences);
    declare_text(app, loading_);
    app.add_option("--n-best", wanted_.n_best, "Give up to N different translations, or N samples")
        ->type_name("N")
        ->transform(whole_number(1, 1000));
    app.add_flag("--alignments", wanted_.alignments, "Add word alignments, as source-target pairs from 0");
    app.add_flag("--token-scores", wanted_.token_scores, "Add the pieces and their log-probabilities");
    app.add_option("--prefix", files_.prefix, "Begin every translation with this")->type_name("TEXT");
    add_path(app, "--prefix-file", "FILE", files_.prefix_file, "Begin each translation with its line of this file")
        ->excludes("--prefix");
    search_.declare(app);
    search_.declare_sampling(app);
    app.add_option("--batch-size", wanted_.batch_size, "Sentences a batch. Default: fitted to the beam")
        ->type_name("N")
        ->transform(whole_number(1, 100'000));
    declare_loading(app, loading_);
  }

  void run() override {
    loading_.output = files_.output;
    loading_.aids.encoding = files_.encoding;
    const auto translator = load_translator(model_, loading_);
    wanted_.search = search_.applied_to(translator->config().decoding, wanted_.n_best);
    wanted_.near_matches = files_.format == OutputFormat::jsonl;
    translate_file(*translator, wanted_, files_);
  }

 private:
  Path model_;
  LoadSettings loading_;
  SearchOptions search_;
  DecodeOptions wanted_;
  TranslateFiles files_;
};

}  // namespace

NamedCommand translate_command() {
  return {"translate", "Translate a file, a pipe, or what you type", std::make_unique<Translate>()};
}

}  // namespace heed::cli
