#include "cli/command.hpp"
#include "cli/common_options.hpp"
#include "translate/streams.hpp"

namespace heed::cli {
namespace {

class Score final : public Command {
 public:
  void declare(Options& options) override {
    options.path("MODEL", "", model_, model_help).required();
    options.path("--source", "FILE", files_.source, "One sentence a line").required();
    options.path("--target", "FILE", files_.target, "The translations to score, line for line").required();
    declare_output(options, files_.output, files_.format);
    declare_encoding(options, files_.encoding);
    options.flag("--token-scores", files_.token_scores, "Add the pieces and their log-probabilities");
    declare_loading(options, loading_);
  }

  void run() override { score_files(*load_translator(model_, loading_), files_); }

 private:
  Path model_;
  LoadSettings loading_;
  ScoreFiles files_;
};

}  // namespace

NamedCommand score_command() {
  return {"score", "Give a model's log-probability of each given translation", std::make_unique<Score>()};
}

}  // namespace heed::cli
