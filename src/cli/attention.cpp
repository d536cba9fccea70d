#include "cli/command.hpp"
#include "cli/common_options.hpp"
#include "report/attention_request.hpp"

namespace heed::cli {
namespace {

class ShowAttention final : public Command {
 public:
  void declare(Options& options) override {
    options.path("MODEL", "", model_, model_help).required();
    options.path("-o,--output", "FILE", request_.output, "Ends in .html, .svg or .json").required();
    options.path("-i,--input", "FILE", request_.input, "One sentence a line. Default: standard input");
    options.path("--target", "FILE", request_.target_file, "Their translations. Default: the model's own");
    options.text("--text", "TEXT", request_.text, "One sentence, in place of a file")
        .excludes("--input")
        .excludes("--target");
    options.text("--target-text", "TEXT", request_.target_text, "Its translation").needs("--text");
    options.choice<std::optional<AttentionKind>>(
        "--kind", request_.choice.kind,
        {{"cross", AttentionKind::cross}, {"encoder", AttentionKind::encoder}, {"decoder", AttentionKind::decoder}},
        "Default: all");
    options.integer("--layer", request_.choice.layer, {1, 10'000}, "From 1. Default: all");
    options.integer("--head", request_.choice.head, {1, 10'000}, "For SVG; from 1. Default: all");
    options.flag("--mean", request_.choice.mean_of_heads, "For SVG: draw the mean of the heads").excludes("--head");
    options.integer("--limit", request_.limit, {1, 1'000'000}, "The most sentences to take. Default: 50");
    declare_encoding(options, request_.encoding);
    search_.declare(options);
    declare_settings(options, loading_.overrides, loading_.threads);
  }

  void run() override {
    check_attention_output(request_.output);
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
