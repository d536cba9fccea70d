#include "base/error.hpp"
#include "base/os/process.hpp"
#include "base/progress_bar.hpp"
#include "cli/command.hpp"
#include "cli/common_options.hpp"
#include "evaluate/evaluation.hpp"

namespace heed::cli {
namespace {

class Evaluate final : public Command {
 public:
  void declare(CLI::App& app) override {
    add_path(app, "MODEL", "", model_, model_help);
    add_path(app, "--source", "FILE", source_, "Text for MODEL to translate. Default: its config's data.test");
    add_path(app, "--hypothesis", "FILE", hypothesis_, "Any system's translations, in place of MODEL")
        ->excludes("--source")
        ->excludes("MODEL");
    add_paths(app, "--reference", "FILE", references_, "One or more reference translations, line for line");
    for (const char* name : {"--source", "--hypothesis"}) app.get_option(name)->needs("--reference");
    app.add_option("--tokenize", tokenize_, "For BLEU. Default: as suits the references")
        ->type_name("13a|zh|char|intl|none");
    app.add_flag("--lowercase", metrics_.lowercase, "Ignore case in BLEU and chrF");
    app.add_flag("--json", json_, "Print one JSON object, in full precision");
    declare_encoding(app, encoding_);
    declare_sentences(app, wanted_.sentences);
    declare_text(app, loading_);
    search_.declare(app);
    declare_loading(app, loading_);
  }

  void run() override {
    if (model_.empty() && hypothesis_.empty()) refuse("give a MODEL, or --hypothesis. See `heed evaluate --help`");
    if (!model_.empty() && source_.empty() && !references_.empty()) refuse("--reference with a MODEL needs --source");
    if (!tokenize_.empty()) metrics_.tokenizer = parse_bleu_tokenizer(tokenize_);
    const Evaluation evaluation = model_.empty() ? of_hypotheses() : of_model();
    print(json_ ? evaluation.json() : evaluation.table());
  }

 private:
  Evaluation of_hypotheses() const {
    const TestSet set = read_test_set(hypothesis_, references_, encoding_, TextRole::hypothesis);
    return score_translations(texts_of(set), set.references, metrics_);
  }

  Evaluation of_model() {
    loading_.aids.encoding = encoding_;
    const auto translator = load_translator(model_, loading_);
    const TestSet set = source_.empty() ? read_test_set(translator->config(), loading_.languages)
                                        : read_test_set(source_, references_, encoding_);
    wanted_.search = search_.applied_to(translator->config().decoding);
    ProgressBar bar;
    const auto show = [&](double share) {
      if (bar.due()) bar.draw(share, "translating");
    };
    Evaluation evaluation =
        score_translations(translate_set(*translator, set, wanted_, {.on_progress = show}), set.references, metrics_);
    evaluation.loss = measure_loss(*translator, set);
    return evaluation;
  }

  Path model_;
  Path source_;
  Path hypothesis_;
  std::vector<Path> references_;
  std::string tokenize_;
  std::string encoding_;
  bool json_ = false;
  MetricOptions metrics_;
  LoadSettings loading_;
  SearchOptions search_;
  DecodeOptions wanted_;
};

}  // namespace

NamedCommand evaluate_command() {
  return {"evaluate", "Score a model, or any translations, with BLEU, chrF and TER", std::make_unique<Evaluate>()};
}

}  // namespace heed::cli
