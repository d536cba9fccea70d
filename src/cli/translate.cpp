#include "cli/command.hpp"
#include "cli/common_options.hpp"
#include "translate/streams.hpp"

namespace heed::cli {
namespace {

class Translate final : public Command {
 public:
  void declare(Options& options) override {
    options.path("MODEL", "", model_, model_help).required();
    options.path("-i,--input", "FILE", files_.input, "One sentence a line. Default: standard input");
    declare_output(options, files_.output, files_.format);
    declare_encoding(options, files_.encoding);
    options.flag("--split-sentences", wanted_.split_sentences, "Translate a line's sentences one by one");
    options.integer("--n-best", wanted_.n_best, {1, 1000}, "Give up to N different translations, or N samples");
    options.flag("--alignments", wanted_.alignments, "Add word alignments, as source-target pairs from 0");
    options.flag("--token-scores", wanted_.token_scores, "Add the pieces and their log-probabilities");
    options.text("--prefix", "TEXT", files_.prefix, "Begin every translation with this");
    options.path("--prefix-file", "FILE", files_.prefix_file, "Begin each translation with its line of this file")
        .excludes("--prefix");
    search_.declare(options);
    search_.declare_sampling(options);
    options.integer("--batch-size", wanted_.batch_size, {1, 100'000}, "Sentences a batch. Default: fitted to the beam");
    declare_loading(options, loading_);
  }

  void run() override {
    const auto translator = load_translator(model_, loading_);
    wanted_.search = search_.applied_to(translator->config().decoding, wanted_.n_best);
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
