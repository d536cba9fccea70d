#include <fmt/ranges.h>

#include "base/error.hpp"
#include "cli/command.hpp"
#include "cli/common_options.hpp"
#include "document/files.hpp"
#include "translate/streams.hpp"

namespace heed::cli {
namespace {

class Translate final : public Command {
 public:
  void declare(CLI::App& app) override {
    add_path(app, "MODEL", "", model_, model_help)->required();
    add_path(app, "-i,--input", "FILE|FOLDER", files_.input,
             "Lines of text, a document, or a folder. Default: standard input");
    std::vector<std::string> formats{"auto"};
    for (const DocumentFormat& format : document_formats()) formats.emplace_back(format.name);
    app.add_option("--input-format", input_format_,
                   fmt::format("One of {}. Default: auto, which goes by the file's name", fmt::join(formats, ", ")))
        ->type_name("NAME")
        ->check(CLI::IsMember(formats).description(""));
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
    std::error_code absent;
    const bool is_folder = std::filesystem::is_directory(files_.input, absent);
    const DocumentFormat* format = input_format_ != "auto" ? &format_called(input_format_)
                                   : is_folder             ? nullptr
                                                           : format_of_file(files_.input);
    const bool is_document = format != nullptr && format->name != "lines";
    if (is_folder || is_document) refuse_options_for_lines(is_folder ? "a folder" : format->name);
    loading_.output = files_.output;
    loading_.aids.encoding = files_.encoding;
    const auto translator = load_translator(model_, loading_);
    wanted_.search = search_.applied_to(translator->config().decoding, wanted_.n_best);
    const DocumentFiles documents{files_.input, files_.output, format, files_.encoding};
    if (is_folder) return translate_folder(*translator, wanted_, documents);
    if (is_document) return translate_document(*translator, wanted_, documents);
    wanted_.near_matches = files_.format == OutputFormat::jsonl;
    translate_file(*translator, wanted_, files_);
  }

 private:
  void refuse_options_for_lines(std::string_view kind) const {
    for (const auto& [is_given, name] : {std::pair(files_.format != OutputFormat::text, "--format jsonl"),
                                         {wanted_.n_best > 1, "--n-best"},
                                         {wanted_.alignments, "--alignments"},
                                         {wanted_.token_scores, "--token-scores"},
                                         {!files_.prefix.empty() || !files_.prefix_file.empty(), "--prefix"},
                                         {loading_.text.verbatim, "--verbatim"}}) {
      if (is_given) {
        refuse(
            "{} is for a file of plain lines, and the input is read as {}; drop it, or give one file with "
            "--input-format lines",
            name, kind);
      }
    }
  }

  Path model_;
  std::string input_format_ = "auto";
  LoadSettings loading_;
  SearchOptions search_;
  DecodeOptions wanted_;
  TranslateFiles files_;
};

}  // namespace

NamedCommand translate_command() {
  return {"translate", "Translate a file, a document, a folder, a pipe, or what you type",
          std::make_unique<Translate>()};
}

}  // namespace heed::cli
