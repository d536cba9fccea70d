#include "translate/routes.hpp"

#include "base/error.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

constexpr std::string_view unknown_tag = ">>?<<";

bool suits(const std::string& wanted, const std::string& known) {
  return wanted.empty() || is_same_language(wanted, known);
}

bool has_character(const Tokenizer& tokenizer, bool (*is_wanted)(char32_t)) {
  const Vocabulary& vocabulary = tokenizer.vocabulary();
  for (int id = 0; id < vocabulary.size(); ++id) {
    if (vocabulary.kind(id) != PieceKind::text) continue;
    const std::string_view piece = vocabulary.pieces()[id];
    if (is_wanted(first_character(piece.substr(piece.starts_with(word_mark) ? word_mark.size() : 0)))) return true;
  }
  return false;
}

}  // namespace

Route::Route(Tokenizers directed, Languages own, LengthLimits limits, bool is_untold)
    : tokenizers(std::move(directed)),
      languages(std::move(own)),
      cutter(tokenizers.source().frame_size(), languages.source, limits),
      stand_ins(tokenizers),
      lacks_tag(is_untold),
      has_letters(has_character(tokenizers.source(), is_letter)),
      has_capitals(has_character(tokenizers.source(), is_capital)),
      reads_entities(tokenizers.source().vocabulary().find("apos") != tokenizers.source().unknown() &&
                     !tokenizers.source().vocabulary().separate()) {}

const Route& LanguageRoutes::operator()(const Languages& asked, std::string_view tag) const {
  const Tokenizer& source = tokenizers_.source();
  const std::scoped_lock lock(mutex_);
  // Unknown tags share a route, and so do those past a limit, so that a server's clients cannot fill its memory.
  constexpr size_t most_routes = 10'000;
  const bool is_known = source.vocabulary().has_line_tags() ? source.vocabulary().find(tag) != source.unknown()
                                                            : made_.size() < most_routes;
  if (!tag.empty() && !is_known) tag = unknown_tag;
  const std::tuple key{asked.source, asked.target, std::string(tag)};
  const auto found = made_.find(key);
  return found != made_.end() ? found->second : made_.emplace(key, make(asked, tag)).first->second;
}

std::string_view LanguageRoutes::line_tag(std::string_view line) const {
  const Tokenizer& source = tokenizers_.source();
  if (!line.starts_with(">>") || source.vocabulary().has_line_tags()) return source.leading_tag(line);
  constexpr size_t longest_tag = 24;
  const std::string_view word = line.substr(0, std::min(line.find(' '), longest_tag));
  return word.size() < line.size() && word.ends_with("<<") && source.can_spell(word) ? word : std::string_view();
}

Route LanguageRoutes::make(const Languages& asked, std::string_view tag) const {
  const LanguageMarks& marks = tokenizers_.parts().languages;
  auto [languages, prefix] = tag.empty() ? choose_direction(marks, usual_, asked)
                                         : Direction{asked.or_else(usual_.languages), std::string(tag)};
  Tokenizers directed = tokenizers_.directed(languages, prefix);
  const std::optional<LanguageChoice> choice = marks.find(languages);
  if (choice) languages = choice->languages;
  return {std::move(directed), languages, limits_,
          tag == unknown_tag || (marks.is_optional && !choice && prefix.empty())};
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
