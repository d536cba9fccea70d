#include "server/service.hpp"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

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

std::string served_text(const TextTranslator& translator) {
  return translator.is_multilingual() ? translator.tokenizers().parts().languages.describe()
                                      : pair_name(translator.language_pairs()[0]);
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

void check_request(const TranslateRequest& request) {
  if (request.texts.empty() && !request.is_list) refuse("the parameter q, with the text to translate, is missing");
  if (!request.format.empty() && request.format != "text") refuse("heed translates plain text only; send format=text");
}

}  // namespace

Service::ServedModel::ServedModel(const Path& path, const LoadSettings& loading, bool split_sentences)
    : translator(load_translator(path, loading)),
      languages{language_tag(translator->config().data.languages.source),
                language_tag(translator->config().data.languages.target)},
      batcher(*translator, {.search = translator->config().decoding,
                            .sentences = split_sentences ? Sentences::split : Sentences::whole}) {}

Service::Service(std::span<const Path> models, const LoadSettings& loading, bool split_sentences) {
  if (models.size() > 1 && (!loading.aids.glossary.empty() || !loading.aids.memory.empty())) {
    refuse("a glossary or a memory is for one pair of languages, so serve one model with it");
  }
  std::map<std::string, Path> served;
  for (const Path& path : models) {
    const ServedModel& model = models_.emplace_back(path, loading, split_sentences);
    if (model.translator->is_multilingual()) {
      log::info("{} translates {}", path.string(), served_text(*model.translator));
      continue;
    }
    const Languages& pair = model.languages;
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

Service::Match Service::match_of(ServedModel& model, const TranslateRequest& request) {
  if (!model.translator->is_multilingual()) {
    return {&model,
            suitability(request.source, model.languages.source) * suitability(request.target, model.languages.target)};
  }
  const Languages asked{leaves_open(request.source) ? "" : request.source,
                        leaves_open(request.target) ? "" : request.target};
  const LanguageMarks& marks = model.translator->tokenizers().parts().languages;
  std::optional<LanguageChoice> choice = marks.find(asked.or_else(model.languages));
  if (!choice) return {&model, 0};
  // A model may take any source, whose name then serves only to split sentences. The translator keeps what it is given.
  if (marks.tags.empty() && !marks.lists_source(choice->languages.source)) {
    choice->languages.source = is_language(asked.source) ? language_tag(asked.source).substr(0, 2) : "";
  }
  // This is below the fit of any language that a model is made for, and above that of an unknown one.
  constexpr int multilingual_fit = 3;
  return {&model, multilingual_fit, choice->languages};
}

Service::Match Service::model_for(const TranslateRequest& request) {
  std::vector<Match> matches;
  for (ServedModel& model : models_) matches.push_back(match_of(model, request));
  const Match& best = *std::ranges::max_element(matches, {}, &Match::fit);
  const bool is_clear =
      best.model->translator->is_multilingual() || std::ranges::count(matches, best.fit, &Match::fit) == 1;
  if (best.fit > 0 && is_clear) return best;
  std::string pairs;
  bool needs_names = best.fit > 0;
  for (const ServedModel& model : models_) {
    pairs += (pairs.empty() ? "" : ", ") + served_text(*model.translator);
    needs_names |= model.translator->is_multilingual() && (leaves_open(request.source) || leaves_open(request.target));
  }
  refuse("{}; this server translates {}",
         needs_names ? "heed does not detect languages, so name source and target"
                     : "that pair of languages is not supported",
         pairs);
}

std::string Service::languages() const {
  std::vector<std::string> codes;
  std::map<std::string, std::vector<std::string>> targets;
  std::set<std::pair<std::string, std::string>> seen;
  for (const ServedModel& model : models_) {
    for (const Languages& pair : model.translator->language_pairs()) {
      const auto [source, target] = pair.or_else({"source", "target"});
      for (const std::string& code : {source, target}) {
        if (targets.try_emplace(code).second) codes.push_back(code);
      }
      if (models_.size() == 1 || seen.emplace(source, target).second) targets[source].push_back(target);
    }
  }
  Json list = Json::array();
  for (const std::string& code : codes)
    list.push_back({{"code", code}, {"name", language_name(code)}, {"targets", targets[code]}});
  return list.dump();
}

std::string Service::translate(const TranslateRequest& request, const WantedCheck& check_wanted) {
  check_request(request);
  const Match match = model_for(request);
  ServedModel& model = *match.model;
  std::vector<SourceLine> lines;
  std::vector<Paragraphs> texts;
  texts.reserve(request.texts.size());
  for (const std::string& text : request.texts) texts.emplace_back(text, match.languages, lines);
  const std::vector<TranslatedLine> results = model.batcher.translate(lines, request.alternatives + 1, check_wanted);

  Json answer{{"translatedText", Json::array()}};
  for (const Paragraphs& text : texts) {
    const std::vector<std::string> joined = text.join(results);
    answer["translatedText"].push_back(joined.front());
    if (request.alternatives > 0) answer["alternatives"].push_back(std::vector(joined.begin() + 1, joined.end()));
    // The language is assumed and not detected, hence the confidence.
    if (request.source == "auto") {
      answer["detectedLanguage"].push_back(
          {{"language", code_or(match.languages.or_else(model.languages).source, "source")}, {"confidence", 0}});
    }
  }
  if (!request.is_list) {
    for (Json& value : answer) value = Json(value[0]);
  }
  for (const TranslatedLine& line : results) {
    if (!line.warnings.empty()) answer["warning"] = line.warning();
  }
  return answer.dump();
}

std::string Service::attention(const TranslateRequest& request, const WantedCheck& check_wanted) {
  check_request(request);
  if (request.texts.size() != 1 || is_blank(request.texts[0])) refuse("q must be one sentence");
  const Match match = model_for(request);
  return attention_json(
      match.model->batcher.attend({.text = request.texts[0], .languages = match.languages}, check_wanted));
}

}  // namespace heed
