#include "base/log.hpp"
#include "base/os/process.hpp"
#include "checkpoint/model_folder.hpp"
#include "cli/command.hpp"
#include "cli/common_options.hpp"
#include "report/heads_report.hpp"

namespace heed::cli {
namespace {

class Analyze final : public Command {
 public:
  void declare(CLI::App& app) override {
    add_path(app, "MODEL", "", model_, model_help)->required();
    add_path(app, "--out", "DIR", out_, "For the report")->required();
    add_path(app, "--source", "FILE", source_, "One sentence a line. Default: data.test");
    add_paths(app, "--reference", "FILE", references_, "Their translations, line for line")->needs("--source");
    app.get_option("--source")->needs("--reference");
    add_path(app, "--gold", "FILE", gold_, "Word links between them, for each head's error rate");
    app.add_option("--limit", limit_, "The most sentences to take. Default: 1000")
        ->type_name("N")
        ->transform(whole_number(1, 1'000'000));
    app.add_option("--tokenize", tokenize_, "For BLEU. Default: as suits the references")
        ->type_name("13a|zh|char|intl|none");
    declare_encoding(app, encoding_);
    declare_languages(app, loading_);
    declare_device(app, loading_.device);
    declare_settings(app, loading_.overrides, loading_.threads);
  }

  void run() override {
    const Config config = read_model_config(model_, loading_.overrides);
    TestSet test =
        source_.empty() ? read_test_set(config, loading_.languages) : read_test_set(source_, references_, encoding_);
    const std::vector<GoldLinks> gold =
        gold_.empty() ? std::vector<GoldLinks>() : read_gold_links(gold_, pairs_of(test), encoding_);
    if (test.lines.size() > limit_) {
      log::info("taking the first {} of {} sentences; --limit changes that", limit_, test.lines.size());
      test.lines.resize(limit_);
      for (std::vector<std::string>& reference : test.references) reference.resize(limit_);
    }
    const BleuTokenizer tokenizer =
        tokenize_.empty() ? pick_bleu_tokenizer(test.references) : parse_bleu_tokenizer(tokenize_);
    const HeldFolder out(out_);
    print(write_heads_report(study_heads(model_, loading_, test, gold, tokenizer), out));
  }

 private:
  Path model_;
  Path out_;
  Path source_;
  std::vector<Path> references_;
  Path gold_;
  size_t limit_ = 1000;
  std::string tokenize_;
  std::string encoding_;
  LoadSettings loading_;
};

}  // namespace

NamedCommand analyze_command() {
  return {"analyze", "Report what each of a model's heads does, and which it can do without",
          std::make_unique<Analyze>()};
}

}  // namespace heed::cli
