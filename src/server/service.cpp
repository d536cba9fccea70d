#include "server/service.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "document/document.hpp"
#include "io/json.hpp"
#include "report/attention_files.hpp"
#include "text/clean.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

/// Holds a text as its lines and the line ends between them, so that its layout survives.
struct Paragraphs {
  size_t first_line = 0;
  std::vector<std::string> ends;

  Paragraphs(std::string_view text, const Languages& languages, std::vector<SourceLine>& lines)
      : first_line(lines.size()) {
    do {
      const size_t end = std::min(text.find_first_of("\r\n"), text.size());
      const size_t next = std::min(text.find_first_not_of("\r\n", end), text.size());
      lines.push_back(
          {.text = std::string(text.substr(0, end)), .number = std::ssize(lines) + 1, .languages = languages});
      // A blank line has an empty translation, so its spaces go with its end.
      ends.emplace_back(is_blank(lines.back().text) ? text.substr(0, next) : text.substr(end, next - end));
      text.remove_prefix(next);
    } while (!text.empty());
  }

  /// Returns the whole text's translations, best first. The k-th joins the k-th of each line, or that line's last.
  std::vector<std::string> join(std::span<const TranslatedLine> all) const {
    const std::span lines = all.subspan(first_line, ends.size());
    size_t count = 1;
    for (const TranslatedLine& line : lines) count = std::max(count, line.alternatives.size());
    std::vector<std::string> texts(count);
    for (size_t k = 0; k < count; ++k) {
      for (size_t index = 0; index < lines.size(); ++index) {
        const std::vector<Alternative>& alternatives = lines[index].alternatives;
        texts[k] += alternatives[std::min(k, alternatives.size() - 1)].text + ends[index];
      }
    }
    return texts;
  }
};

/// Holds what a request's texts come to.
struct Answers {
  /// Each text has its translations, best first.
  std::vector<std::vector<std::string>> translations;
  std::string warning;
};

void translate_plain(const TranslateRequest& request, const ModelChoice& choice, std::span<const size_t> indices,
                     const WantedCheck& check_wanted, Answers& answers) {
  std::vector<SourceLine> lines;
  std::vector<Paragraphs> texts;
  for (const size_t index : indices) texts.emplace_back(request.texts[index], choice.languages, lines);
  const std::vector<TranslatedLine> results =
      choice.model->batcher.translate(lines, request.alternatives + 1, check_wanted);
  for (size_t text = 0; text < texts.size(); ++text) answers.translations[indices[text]] = texts[text].join(results);
  for (const TranslatedLine& line : results) {
    if (!line.warnings.empty()) answers.warning = line.warning();
  }
}

/// Returns the documents' translations. `warning` gets the last one that a passage has.
std::vector<std::string> translate_documents(std::deque<Document>& documents, const ModelChoice& choice,
                                             const WantedCheck& check_wanted, std::string& warning) {
  std::vector<Passage*> passages;
  for (Document& document : documents) std::ranges::copy(document.passages(), std::back_inserter(passages));
  translate_passages(passages, [&](std::vector<SourceLine> lines, const ProgressCallback& /*on_progress*/) {
    for (SourceLine& line : lines) line.languages = choice.languages;
    return choice.model->batcher.translate(lines, 1, check_wanted);
  });
  std::vector<std::string> results;
  results.reserve(documents.size());
  for (Document& document : documents) results.push_back(document.put_back());
  for (const Passage* passage : passages) {
    if (!passage->warnings.empty()) warning = passage->warnings.back();
  }
  return results;
}

DocumentOptions options_for(const ModelChoice& choice, std::string name) {
  return {std::move(name), choice.model->translator->languages(choice.languages)};
}

void translate_html(const TranslateRequest& request, const ModelChoice& choice, std::span<const size_t> indices,
                    const WantedCheck& check_wanted, Answers& answers) {
  DocumentOptions options = options_for(choice, "q");
  options.encoding = "utf-8";
  std::deque<Document> documents;
  for (const size_t index : indices) documents.emplace_back(request.texts[index], format_called("html"), options);
  std::vector<std::string> results = translate_documents(documents, choice, check_wanted, answers.warning);
  for (size_t text = 0; text < results.size(); ++text) answers.translations[indices[text]] = {std::move(results[text])};
}

void check_request(const TranslateRequest& request) {
  if (request.texts.empty() && !request.is_list) refuse("the parameter q, with the text, is missing");
  if (!request.format.empty() && request.format != "text" && request.format != "html")
    refuse("that format is not supported; send format=text or format=html");
}

std::string joined(std::span<const std::string> texts) {
  constexpr size_t enough = 4096;
  std::string all;
  for (auto text = texts.begin(); text != texts.end() && all.size() < enough; ++text) all += *text + '\n';
  return all;
}

std::vector<std::string> file_endings() {
  std::vector<std::string> endings;
  for (const DocumentFormat& format : document_formats()) {
    for (std::string_view rest = format.endings; !rest.empty(); rest.remove_prefix(rest.find(' ') + 1))
      endings.emplace_back(rest.substr(0, rest.find(' ')));
  }
  return endings;
}

Json described(const std::string& code) { return {{"code", code}, {"name", language_name(code)}}; }
Json described(const DetectedLanguage& found) { return {{"language", found.code}, {"confidence", found.confidence}}; }

}  // namespace

std::string Service::languages() const {
  Json list = Json::array();
  for (const auto& [code, targets] : models_.languages()) list.emplace_back(described(code))["targets"] = targets;
  return list.dump();
}

std::string Service::settings(const ServerOptions& options) const {
  const auto& all = models_.languages();
  const bool has_key = !options.api_key.empty();
  const Json pair{{"source", described(all.empty() ? "source" : all[0].first)},
                  {"target", described(all.empty() ? "target" : all[0].second.at(0))}};
  return Json{{"charLimit", -1},
              {"frontendTimeout", 500},
              {"apiKeys", has_key},
              {"keyRequired", has_key},
              {"suggestions", !options.suggestions.empty()},
              {"filesTranslation", true},
              {"supportedFilesFormat", file_endings()},
              {"language", pair}}
      .dump();
}

std::string Service::detect(const TranslateRequest& request, const WantedCheck& /*check_wanted*/) {
  check_request(request);
  Json list = Json::array();
  for (const DetectedLanguage& found : models_.detect(joined(request.texts))) list.push_back(described(found));
  return list.dump();
}

std::vector<ModelChoice> Service::choices_for(const TranslateRequest& request) {
  const Languages asked{request.source, request.target};
  if (ascii_lowercase(request.source) != "auto") return std::vector(request.texts.size(), models_.choose(asked));
  std::vector<std::string> samples = request.texts;
  for (std::string& sample : samples) {
    if (request.format == "html") sample = Document(sample, format_called("html"), {"q", {}, "utf-8"}).sample();
  }
  const std::string context = samples.size() > 1 ? joined(samples) : "";
  const std::vector<DetectedLanguage> around = detect_languages(context);
  std::vector<ModelChoice> choices;
  choices.reserve(samples.size());
  for (const std::string& sample : samples)
    choices.push_back(
        models_.choose(asked, sample, around.empty() || !around[0].is_reliable ? nullptr : around.data()));
  return choices;
}

std::string Service::translate(const TranslateRequest& request, const WantedCheck& check_wanted) {
  check_request(request);
  const std::vector<ModelChoice> choices = choices_for(request);
  Answers answers;
  std::map<std::pair<const ServedModel*, std::string>, std::vector<size_t>> batches;
  for (size_t index = 0; index < choices.size(); ++index) {
    const ModelChoice& choice = choices[index];
    answers.translations.push_back({request.texts[index]});
    if (choice.model != nullptr) batches[{choice.model, choice.languages.source}].push_back(index);
  }
  for (const auto& [model, indices] : batches)
    (request.format == "html" ? translate_html : translate_plain)(request, choices[indices[0]], indices, check_wanted,
                                                                  answers);

  Json answer{{"translatedText", Json::array()}};
  for (size_t index = 0; index < choices.size(); ++index) {
    const std::vector<std::string>& texts = answers.translations[index];
    answer["translatedText"].push_back(texts.front());
    if (request.alternatives > 0) answer["alternatives"].push_back(std::vector(texts.begin() + 1, texts.end()));
    if (!choices[index].detected.code.empty()) answer["detectedLanguage"].push_back(described(choices[index].detected));
    if (!choices[index].warning.empty()) answers.warning = choices[index].warning;
  }
  if (!request.is_list) {
    for (Json& value : answer) value = Json(value[0]);
  }
  if (!answers.warning.empty()) answer["warning"] = answers.warning;
  return answer.dump();
}

TranslatedFile Service::translate_file(const TranslateRequest& request, Upload upload,
                                       const WantedCheck& check_wanted) {
  // Only the last part of the name is used, and only as text.
  std::string name = upload.name.substr(upload.name.find_last_of("/\\") + 1);
  constexpr size_t longest_name = 200;
  if (name.size() > longest_name || valid_utf8_prefix(name) < name.size())
    refuse("the file's name must be UTF-8, of at most {} bytes; rename it", longest_name);
  name = clean_text(name);
  const std::string ending = Path(name).extension().string();
  const std::vector<std::string> endings = file_endings();
  if (std::ranges::count(endings, ascii_lowercase(ending)) == 0)
    refuse("the file's format is not supported; its name must end in one of {}", fmt::join(endings, " "));
  const DocumentFormat& format = *format_of_file(name);

  // A document takes many times its size in memory, so files take turns.
  std::unique_lock turn(file_turn_, std::defer_lock);
  while (!turn.try_lock_for(glance)) check_wanted();
  const bool detects = ascii_lowercase(request.source) == "auto";
  const ModelChoice choice = models_.choose({request.source, request.target},
                                            detects ? Document(upload.content, format, {name}).sample() : "");
  if (choice.model == nullptr) refuse("{} is in {} already", name, language_name(choice.detected.code));
  const DocumentOptions options = options_for(choice, name);
  std::deque<Document> documents;
  documents.emplace_back(std::move(upload.content), format, options);
  TranslatedFile file{.name = fmt::format("{}_{}{}", Path(name).stem().string(),
                                          options.languages.or_else({"", "translated"}).target, ending)};
  file.content = std::move(translate_documents(documents, choice, check_wanted, file.warning)[0]);
  if (!choice.warning.empty()) file.warning = choice.warning;
  return file;
}

std::string Service::attention(const TranslateRequest& request, const WantedCheck& check_wanted) {
  check_request(request);
  if (request.texts.size() != 1 || is_blank(request.texts[0])) refuse("q must be one sentence");
  ModelChoice choice = models_.choose({request.source, request.target}, request.texts[0]);
  if (choice.model == nullptr) choice = models_.choose({"", request.target});
  return attention_json(
      choice.model->batcher.attend({.text = request.texts[0], .languages = choice.languages}, check_wanted));
}

}  // namespace heed
