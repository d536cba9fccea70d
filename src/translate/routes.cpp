#include "translate/routes.hpp"

#include "base/error.hpp"

namespace heed {

const Route& LanguageRoutes::operator()(const Languages& asked, std::string_view tag) const {
  const std::scoped_lock lock(mutex_);
  const std::tuple key{asked.source, asked.target, std::string(tag)};
  const auto found = made_.find(key);
  return found != made_.end() ? found->second : made_.emplace(key, make(asked, tag)).first->second;
}

Route LanguageRoutes::make(const Languages& asked, std::string_view tag) const {
  const LanguageMarks& marks = tokenizers_.parts().languages;
  const std::string prefix = tag.empty() ? prefix_ : std::string(tag) + " ";
  if (prefix.empty()) check_languages(marks, usual_, asked);
  Languages languages = asked.or_else(usual_);
  Tokenizers directed = tokenizers_.directed(languages, prefix);
  const std::optional<LanguageChoice> choice = marks.find(languages);
  if (choice) languages = choice->languages;
  LineCutter cutter(directed.source(), languages.source, limits_);
  return {std::move(directed), std::move(cutter), marks.is_optional && !choice && prefix.empty()};
}

void check_languages(const LanguageMarks& marks, const Languages& own, const Languages& asked) {
  if (asked == Languages()) return;
  if (!marks.empty()) {
    const bool can_do_without = marks.is_optional && asked.target.empty();
    if (!can_do_without && !marks.find(asked.or_else(own))) refuse_languages(marks, asked.or_else(own));
    return;
  }
  const auto suits = [](const std::string& wanted, const std::string& known) {
    return wanted.empty() || known.empty() || language_match(wanted, known) > 0 || iso_code(wanted) == iso_code(known);
  };
  if (suits(asked.source, own.source) && suits(asked.target, own.target)) return;
  const Languages shown = own.or_else({"its source", "its target"});
  refuse("this model translates only {} to {}, and not {} to {}", shown.source, shown.target,
         asked.or_else(shown).source, asked.or_else(shown).target);
}

}  // namespace heed
