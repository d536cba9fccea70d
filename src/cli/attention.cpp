#include "cli/command.hpp"
#include "cli/common_options.hpp"
#include "report/attention_request.hpp"

namespace heed::cli {
namespace {

class ShowAttention final : public Command {
 public:
  void declare(CLI::App& app) override {
    add_path(app, "MODEL", "", model_, model_help)->required();
    add_path(app, "-o,--output", "FILE", request_.output, "Ends in .html, .svg or .json")->required();
    add_path(app, "-i,--input", "FILE", request_.input, "One sentence a line. Default: standard input");
    add_path(app, "--target", "FILE", request_.target_file, "Their translations. Default: the model's own");
    app.add_option("--text", request_.text, "One sentence, in place of a file")
        ->type_name("TEXT")
        ->excludes("--input")
        ->excludes("--target");
    app.add_option("--target-text", request_.target_text, "Its translation")->type_name("TEXT")->needs("--text");
    add_choice<AttentionKind>(
        app, "--kind", request_.choice.kind,
        {{"cross", AttentionKind::cross}, {"encoder", AttentionKind::encoder}, {"decoder", AttentionKind::decoder}},
        "Default: all");
    app.add_option("--layer", request_.choice.layer, "From 1. Default: all")
        ->type_name("N")
        ->transform(whole_number(1, 10'000));
    app.add_option("--head", request_.choice.head, "For SVG; from 1. Default: all")
        ->type_name("N")
        ->transform(whole_number(1, 10'000));
    app.add_flag("--mean", request_.choice.mean_of_heads, "For SVG: draw the mean of the heads")->excludes("--head");
    app.add_option("--limit", request_.limit, "The most sentences to take. Default: 50")
        ->type_name("N")
        ->transform(whole_number(1, 1'000'000));
    declare_encoding(app, request_.encoding);
    search_.declare(app);
    declare_languages(app, loading_);
    declare_device(app, loading_.device);
    declare_settings(app, loading_.overrides, loading_.threads);
  }

  void run() override {
    check_attention_output(request_.output);
    loading_.output = request_.output;
    const auto translator = load_translator(model_, loading_);
    write_attention(*translator, search_.applied_to(translator->config().decoding), request_);
  }

 private:
  Path model_;
  AttentionRequest request_;
  LoadSettings loading_;
  SearchOptions search_;
};

}  // namespace

NamedCommand attention_command() {
  return {"attention", "Draw a model's attention over sentences", std::make_unique<ShowAttention>()};
}

}  // namespace heed::cli
