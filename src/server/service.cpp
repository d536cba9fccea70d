#include "server/service.hpp"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/log.hpp"
#include "io/json.hpp"
#include "report/attention_files.hpp"
#include "text/clean.hpp"
#include "text/languages.hpp"

namespace heed {
namespace {

std::string code_or(const std::string& language, const char* unknown) { return language.empty() ? unknown : language; }

std::string pair_name(const Languages& pair) {
  return code_or(pair.source, "source") + " to " + code_or(pair.target, "target");
}

bool leaves_open(const std::string& asked) { return asked.empty() || asked == "auto"; }

/// Returns 0 if the model cannot serve the language, and more the better it does.
int suitability(const std::string& asked, const std::string& served) {
  return leaves_open(asked) || served.empty() ? 1 : 2 * language_match(asked, served);
}

/// Holds a text as its lines and the line ends between them, so that its layout survives.
struct Paragraphs {
  size_t first_line = 0;
  std::vector<std::string> ends;

  Paragraphs(std::string_view text, std::vector<SourceLine>& lines) : first_line(lines.size()) {
    do {
      const size_t end = std::min(text.find_first_of("\r\n"), text.size());
      const size_t next = std::min(text.find_first_not_of("\r\n", end), text.size());
      lines.push_back({.text = std::string(text.substr(0, end)), .number = std::ssize(lines) + 1});
      ends.emplace_back(text.substr(end, next - end));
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

void check_request(const TranslateRequest& request) {
  if (request.texts.empty() && !request.is_list) refuse("the parameter q, with the text to translate, is missing");
  if (!request.format.empty() && request.format != "text") refuse("heed translates plain text only; send format=text");
}

}  // namespace

Service::ServedModel::ServedModel(const Path& path, const LoadSettings& loading, bool split_sentences)
    : translator(load_translator(path, loading)),
      languages{language_tag(translator->config().data.languages.source),
                language_tag(translator->config().data.languages.target)},
      batcher(*translator, {.search = translator->config().decoding, .split_sentences = split_sentences}) {}

Service::Service(std::span<const Path> models, const LoadSettings& loading, bool split_sentences) {
  std::map<std::string, Path> served;
  for (const Path& path : models) {
    const Languages& pair = models_.emplace_back(path, loading, split_sentences).languages;
    if (const auto [earlier, is_new] = served.emplace(pair_name(pair), path); !is_new) {
      refuse("{} and {} both translate {}, so a request could not choose; serve one of them", earlier->second.string(),
             path.string(), pair_name(pair));
    }
    log::info("{} translates {}", path.string(), pair_name(pair));
    if (pair.source.empty() || pair.target.empty()) {
      log::warn(
          "clients will want its languages: add --set data.source_language=en --set data.target_language=de, or the "
          "like");
    }
  }
}

Service::ServedModel& Service::model_for(const TranslateRequest& request) {
  const auto fit = [&](const ServedModel& model) {
    return suitability(request.source, model.languages.source) * suitability(request.target, model.languages.target);
  };
  ServedModel& best = *std::ranges::max_element(models_, {}, fit);
  const int best_fit = fit(best);
  if (best_fit > 0 && std::ranges::count(models_, best_fit, fit) == 1) return best;
  std::string pairs;
  for (const ServedModel& model : models_) pairs += (pairs.empty() ? "" : ", ") + pair_name(model.languages);
  refuse("{}; this server translates {}",
         best_fit == 0 ? "that pair of languages is not supported"
                       : "heed does not detect languages, so name source and target",
         pairs);
}

std::string Service::languages() const {
  std::vector<std::string> codes;
  std::map<std::string, std::vector<std::string>> targets;
  for (const ServedModel& model : models_) {
    const std::string source = code_or(model.languages.source, "source");
    const std::string target = code_or(model.languages.target, "target");
    for (const std::string& code : {source, target}) {
      if (targets.try_emplace(code).second) codes.push_back(code);
    }
    targets[source].push_back(target);
  }
  Json list = Json::array();
  for (const std::string& code : codes)
    list.push_back({{"code", code}, {"name", language_name(code)}, {"targets", targets[code]}});
  return list.dump();
}

std::string Service::translate(const TranslateRequest& request, const WantedCheck& check_wanted) {
  check_request(request);
  ServedModel& model = model_for(request);
  std::vector<SourceLine> lines;
  std::vector<Paragraphs> texts;
  texts.reserve(request.texts.size());
  for (const std::string& text : request.texts) texts.emplace_back(text, lines);
  const std::vector<TranslatedLine> results = model.batcher.translate(lines, request.alternatives + 1, check_wanted);

  Json answer{{"translatedText", Json::array()}};
  for (const Paragraphs& text : texts) {
    const std::vector<std::string> joined = text.join(results);
    answer["translatedText"].push_back(joined.front());
    if (request.alternatives > 0) answer["alternatives"].push_back(std::vector(joined.begin() + 1, joined.end()));
    // The language is assumed and not detected, hence the confidence.
    if (request.source == "auto") {
      answer["detectedLanguage"].push_back(
          {{"language", code_or(model.languages.source, "source")}, {"confidence", 0}});
    }
  }
  if (!request.is_list) {
    for (Json& value : answer) value = Json(value[0]);
  }
  for (const TranslatedLine& line : results) {
    if (!line.warning.empty()) answer["warning"] = line.warning;
  }
  return answer.dump();
}

std::string Service::attention(const TranslateRequest& request, const WantedCheck& check_wanted) {
  check_request(request);
  if (request.texts.size() != 1 || is_blank(request.texts[0])) refuse("q must be one sentence");
  return attention_json(model_for(request).batcher.attend({.text = request.texts[0]}, check_wanted));
}

}  // namespace heed
