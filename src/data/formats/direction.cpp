#include "data/formats/direction.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "base/log.hpp"
#include "text/languages.hpp"

namespace heed {
namespace {

// This drops a region, a script, and a locale's ".UTF-8" or "@latin".
std::string bare_language(std::string_view name) {
  // These are older codes, those of a language's main variety, and countries' codes that people take for languages'.
  constexpr std::string_view synonyms =
      " nb=no nob=no iw=he in=id fil=tl arb=ar lvs=lv npi=ne swh=sw zsm=ms ekk=et baq=eu dut=nl gre=el ice=is may=ms"
      " per=fa rum=ro slo=sk wel=cy cn=zh cz=cs jp=ja kr=ko ua=uk vn=vi";
  const std::string code = language_tag(name.substr(0, name.find_first_of("-_.@(")));
  const size_t at = synonyms.find(' ' + code + '=');
  return at == std::string_view::npos ? code : std::string(synonyms.substr(at + code.size() + 2, 2));
}

bool is_code(const std::string& bare) {
  constexpr std::array<std::string_view, 8> stand_ins{"any", "und", "mul", "src", "tgt", "trg", "xx", "ll"};
  return (bare.size() == 2 || bare.size() == 3) && std::ranges::count(stand_ins, bare) == 0;
}

}  // namespace

int language_closeness(std::string_view first, std::string_view second) {
  if (const int match = language_match(first, second); match > 0) return 1 + match;
  return !first.empty() && !second.empty() && bare_language(first) == bare_language(second) ? 1 : 0;
}

bool languages_contradict(std::string_view first, std::string_view second) {
  if (first == second) return false;
  const std::string one = bare_language(first);
  const std::string other = bare_language(second);
  // A language that is not known here may have codes of both lengths, as "xh" and "xho".
  const bool comparable = one.size() == other.size() || is_language(one) || is_language(other);
  return one != other && is_code(one) && is_code(other) && comparable;
}

void warn_of_other_variety(const std::string& file, std::string_view declared, std::string_view wanted) {
  const auto has_variety = [](std::string_view name) { return name.find_first_of("-_") != std::string_view::npos; };
  if (language_closeness(declared, wanted) != 1 || !has_variety(declared) || !has_variety(wanted)) return;
  log::warn("{}: its \"{}\" is read as the config's \"{}\"; leave the file out if the two differ", file, declared,
            wanted);
}

std::optional<Direction> direction_for(const Languages& declared, const Languages& wanted) {
  const auto fit = [&](const std::string& source, const std::string& target) {
    if (languages_contradict(source, wanted.source) || languages_contradict(target, wanted.target)) return -1;
    return language_closeness(source, wanted.source) + language_closeness(target, wanted.target);
  };
  const int forward = fit(declared.source, declared.target);
  if (fit(declared.target, declared.source) > std::max(forward, 0)) return Direction::reversed;
  return forward < 0 ? std::nullopt : std::optional(Direction::forward);
}

}  // namespace heed
