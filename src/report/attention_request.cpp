#include "report/attention_request.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/log.hpp"
#include "data/sentence_reader.hpp"
#include "io/output_file.hpp"
#include "text/clean.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

std::string format_of(const Path& output) { return ascii_lowercase(output.extension().string()); }

std::vector<TextPair> read_wanted_pairs(const AttentionRequest& request) {
  SentenceReader sources(request.input, request.encoding, TextRole::source);
  std::optional<SentenceReader> targets;
  if (!request.target_file.empty()) {
    targets.emplace(request.target_file, request.encoding, TextRole::reference);
    SentenceReader::match(std::array{&sources, &*targets});
  }
  std::vector<TextPair> pairs;
  for (TextPair pair; sources.next(pair.source);) {
    const bool ended = targets && !targets->next(pair.target);
    if (is_blank(pair.source)) continue;
    if (ended)
      refuse("{} has no line {}; it must match {} line for line", targets->name(), sources.line_number(),
             sources.name());
    if (pairs.size() == request.limit) {
      log::warn("only the first {} sentences of {} are shown; --limit changes that", request.limit, sources.name());
      break;
    }
    pairs.push_back(pair);
  }
  if (pairs.empty()) refuse("{} has no sentence to show", sources.name());
  return pairs;
}

}  // namespace

void check_attention_output(const Path& output) {
  const std::string format = format_of(output);
  if (format == ".html" || format == ".svg" || format == ".json") return;
  refuse("--output {}: the name must end in .html, .svg or .json, which picks the format", output.string());
}

void write_attention(const TextTranslator& translator, const SearchConfig& search, const AttentionRequest& request) {
  if (!request.text.empty() && is_blank(request.text)) refuse("--text is blank; give a sentence");
  std::vector<TextPair> wanted{{request.text, request.target_text}};
  if (request.text.empty()) wanted = read_wanted_pairs(request);
  std::vector<PairAttention> pairs = translator.attend(wanted, search);
  if (std::ranges::any_of(pairs, &PairAttention::shortened)) {
    log::warn("long sentences are shown up to their first {} pieces", longest_attended);
  }
  keep_chosen(pairs, request.choice);

  const std::string format = format_of(request.output);
  OutputFile file(request.output, std::array{request.input, request.target_file});
  if (format == ".html") {
    const Path folder = translator.config().output.lexically_normal();
    file.write(attention_page(pairs, (folder.has_filename() ? folder : folder.parent_path()).filename().string()));
  } else {
    file.write(format == ".svg" ? attention_figure(pairs, request.choice) : attention_json(pairs));
  }
  file.finish();
}

}  // namespace heed
