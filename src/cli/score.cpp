#include "cli/command.hpp"
#include "cli/common_options.hpp"
#include "translate/streams.hpp"

namespace heed::cli {
namespace {

class Score final : public Command {
 public:
  void declare(CLI::App& app) override {
    add_path(app, "MODEL", "", model_, model_help)->required();
    add_path(app, "--source", "FILE", files_.source, "One sentence a line")->required();
    add_path(app, "--target", "FILE", files_.target, "The translations to score, line for line")->required();
    declare_output(app, files_.output, files_.format);
    declare_encoding(app, files_.encoding);
    app.add_flag("--token-scores", files_.token_scores, "Add the pieces and their log-probabilities");
    declare_loading(app, loading_);
  }

  void run() override {
    loading_.output = files_.output;
    score_files(*load_translator(model_, loading_), files_);
  }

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
