#include "server/served_models.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/log.hpp"
#include "text/unicode.hpp"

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

ModelChoice fit_of(ServedModel& model, const Languages& request) {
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

/// LibreTranslate once had codes of its own for these two.
std::string standard_code(const std::string& code) {
  constexpr size_t longest_code = 40;
  const std::string lower = ascii_lowercase(code);
  if (code.size() > longest_code) refuse("a language's code of {} bytes is not supported", code.size());
  return lower == "zt" ? "zh-Hant" : lower == "pb" ? "pt-BR" : lower == "auto" ? lower : code;
}

}  // namespace

ServedModel::ServedModel(const Path& path, const LoadSettings& loading, bool split_sentences)
    : translator(load_translator(path, loading)),
      languages{language_tag(translator->config().data.languages.source),
                language_tag(translator->config().data.languages.target)},
      batcher(*translator, {.search = translator->config().decoding,
                            .sentences = split_sentences ? Sentences::split : Sentences::whole}) {}

ServedModels::ServedModels(std::span<const Path> paths, const LoadSettings& loading, bool split_sentences) {
  if (paths.size() > 1 && (!loading.aids.glossary.empty() || !loading.aids.memory.empty())) {
    refuse("a glossary or a memory is for one pair of languages, so serve one model with it");
  }
  std::map<std::string, Path> served;
  for (const Path& path : paths) {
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
  list_languages();
}

void ServedModels::list_languages() {
  std::map<std::string, size_t> places;
  std::set<std::pair<std::string, std::string>> seen;
  for (const ServedModel& model : models_) {
    for (const Languages& pair : model.translator->language_pairs()) {
      const auto [source, target] =
          Languages{bcp47_tag(pair.source), bcp47_tag(pair.target)}.or_else({"source", "target"});
      for (const std::string& code : {source, target}) {
        if (!places.try_emplace(code, codes_.size()).second) continue;
        codes_.push_back(code);
        languages_.emplace_back(code, std::vector<std::string>());
      }
      if (models_.size() == 1 || seen.emplace(source, target).second)
        languages_[places[source]].second.push_back(target);
    }
  }
}

std::string ServedModels::served_code(const std::string& language) const {
  auto found = std::ranges::find(codes_, language, iso_code);
  if (found == codes_.end())
    found = std::ranges::find_if(codes_, [&](const std::string& code) { return is_same_language(code, language); });
  return found == codes_.end() ? "" : *found;
}

std::vector<DetectedLanguage> ServedModels::detect(std::string_view text) const {
  std::vector<DetectedLanguage> found = detect_languages(text, codes_);
  for (DetectedLanguage& language : found) language.code = served_code(language.code);
  std::erase_if(found, [](const DetectedLanguage& language) { return language.code.empty(); });
  if (found.empty()) found.push_back({codes_.empty() ? "source" : codes_[0]});
  return found;
}

ModelChoice ServedModels::best_for(const Languages& asked, bool must_be_clear) {
  std::vector<ModelChoice> all;
  all.reserve(models_.size());
  for (ServedModel& model : models_) all.push_back(fit_of(model, asked));
  ModelChoice best = *std::ranges::max_element(all, {}, &ModelChoice::fit);
  if (must_be_clear && !best.model->translator->is_multilingual() &&
      std::ranges::count(all, best.fit, &ModelChoice::fit) > 1)
    best.fit = 0;
  return best;
}

ModelChoice ServedModels::choose_by_text(const std::string& target, std::string_view text,
                                         const DetectedLanguage* around) {
  std::vector<DetectedLanguage> found = detect_languages(text, codes_);
  if ((found.empty() || !found[0].is_reliable) && around != nullptr) found = {*around};
  const bool is_sure = !found.empty() && found[0].is_reliable;
  if (is_sure && !served_code(found[0].code).empty() && is_same_language(found[0].code, target))
    return {.fit = 1, .detected = {served_code(found[0].code), found[0].confidence}};
  for (const DetectedLanguage& language : found) {
    ModelChoice choice = best_for({language.code, target}, true);
    if (choice.fit == 0 || is_same_language(language.code, target)) continue;
    choice.detected = {code_or(served_code(language.code), bcp47_tag(language.code).c_str()), language.confidence};
    return choice;
  }
  ModelChoice choice = best_for({"", target}, leaves_open(target));
  for (auto code = codes_.begin(); choice.fit == 0 && code != codes_.end() && !leaves_open(target); ++code)
    choice = best_for({*code, target}, false);
  choice.detected.code = code_or(bcp47_tag(choice.languages.or_else(choice.model->languages).source), "source");
  if (is_sure || (models_.size() > 1 && best_for({"", target}, true).fit == 0 && has_letters(text))) {
    choice.warning =
        fmt::format("{}, so it was translated as {}",
                    is_sure ? "the text seems to be in " + language_name(found[0].code) + ", which no model here reads"
                            : "the language of the text is not clear",
                    language_name(choice.detected.code));
  }
  return choice;
}

ModelChoice ServedModels::choose(const Languages& asked, std::string_view text, const DetectedLanguage* around) {
  const Languages wanted{standard_code(asked.source), standard_code(asked.target)};
  ModelChoice choice = wanted.source == "auto" ? choose_by_text(wanted.target, text, around) : best_for(wanted, true);
  if (choice.fit > 0) return choice;
  std::string pairs;
  for (const ServedModel& model : models_) pairs += (pairs.empty() ? "" : ", ") + served_text(*model.translator);
  if (wanted.source.empty() || leaves_open(wanted.target))
    refuse("name both source and target; this server translates {}", pairs);
  refuse("{} to {} is not supported; this server translates {}", asked.source, asked.target, pairs);
}

}  // namespace heed
