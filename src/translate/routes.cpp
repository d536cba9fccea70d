#include "translate/routes.hpp"

#include "base/error.hpp"

namespace heed {
namespace {

constexpr std::string_view unknown_tag = ">>?<<";

bool suits(const std::string& wanted, const std::string& known) {
  return wanted.empty() || (!known.empty() && (language_match(wanted, known) > 0 || iso_code(wanted) == iso_code(known)));
}

}  // namespace

const Route& LanguageRoutes::operator()(const Languages& asked, std::string_view tag) const {
  // All unknown tags share a route, so that a server's clients cannot fill its memory with them.
  const Tokenizer& source = tokenizers_.source();
  if (!tag.empty() && source.vocabulary().find(tag) == source.unknown()) tag = unknown_tag;
  const std::scoped_lock lock(mutex_);
  const std::tuple key{asked.source, asked.target, std::string(tag)};
  const auto found = made_.find(key);
  return found != made_.end() ? found->second : made_.emplace(key, make(asked, tag)).first->second;
}

Route LanguageRoutes::make(const Languages& asked, std::string_view tag) const {
  const LanguageMarks& marks = tokenizers_.parts().languages;
  auto [languages, prefix] = tag.empty() ? choose_direction(marks, usual_, asked) : Direction{asked.or_else(usual_.languages), std::string(tag)};
  Tokenizers directed = tokenizers_.directed(languages, prefix);
  const std::optional<LanguageChoice> choice = marks.find(languages);
  if (choice) languages = choice->languages;
  LineCutter cutter(directed.source(), languages.source, limits_);
  return {std::move(directed), std::move(cutter), tag == unknown_tag || (marks.is_optional && !choice && prefix.empty())};
}

Direction choose_direction(const LanguageMarks& marks, const Direction& usual, const Languages& asked) {
  const Languages& own = usual.languages;
  const Languages both = asked.or_else(own);
  if (asked == Languages()) return usual;
  if (marks.empty()) {
    const Languages known = own.or_else(asked);
    if (suits(asked.source, known.source) && suits(asked.target, known.target)) return {both, usual.prefix};
    const Languages shown = own.or_else({"its source", "its target"});
    refuse("this model translates only {} to {}, and not {} to {}", shown.source, shown.target,
           asked.or_else(shown).source, asked.or_else(shown).target);
  }
  // A prefix stands for the usual languages, and would hide any others that the model is told in the same place.
  const bool is_usual = suits(asked.source, own.or_else(asked).source) && suits(asked.target, own.target);
  if (is_usual && !usual.prefix.empty() && marks.tags.empty()) return {both, usual.prefix};
  const std::string prefix = marks.tags.empty() ? "" : usual.prefix;
  if (marks.find(both) || (marks.is_optional && asked.target.empty())) return {both, prefix};
  const std::optional<LanguageChoice> only_fit = marks.find(asked);
  if (!only_fit) refuse_languages(marks, both);
  return {only_fit->languages, prefix};
}

}  // namespace heed
