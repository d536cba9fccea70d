#include "tokenizer/language_marks.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "base/error.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

std::string primary_of(const std::string& tag) { return tag.substr(0, tag.find('-')); }

/// Returns the code that suits `asked` best, or else `asked` itself.
std::string best_code(const std::string& asked, const std::vector<std::string>& codes) {
  const std::string iso = iso_code(asked);
  for (const std::string& wanted : {language_tag(asked), iso}) {
    if (std::ranges::count(codes, wanted) > 0) return wanted;
  }
  std::vector<std::string> alike;
  for (const std::string& code : codes) {
    if (iso_code(code) == iso && std::ranges::count(alike, code) == 0) alike.push_back(code);
  }
  return alike.size() == 1 ? alike[0] : asked;
}

std::optional<LanguageChoice> find_prefix(const std::vector<LanguagePrefix>& prefixes, const Languages& asked) {
  const auto spelt_as_listed = [&](std::string Languages::*side) {
    std::vector<std::string> codes(prefixes.size());
    std::ranges::transform(prefixes, codes.begin(),
                           [&](const LanguagePrefix& prefix) { return prefix.languages.*side; });
    return (asked.*side).empty() ? std::string() : best_code(asked.*side, codes);
  };
  const Languages wanted{spelt_as_listed(&Languages::source), spelt_as_listed(&Languages::target)};
  std::optional<LanguageChoice> found;
  for (const LanguagePrefix& prefix : prefixes) {
    const Languages both = prefix.languages.or_else(wanted);
    if (wanted.or_else(both) != both) continue;
    if (found && (found->prefix != prefix.text || found->languages.target != both.target)) return {};
    // Several sources may share a prefix, and the source then stays unknown.
    found = {found ? Languages{wanted.source, both.target} : both, prefix.text};
  }
  return found;
}

std::string listed(const std::vector<std::string>& codes) {
  constexpr size_t most = 12;
  if (codes.size() <= most) return fmt::format("{}", fmt::join(codes, ", "));
  return fmt::format("{} languages ({}, ...)", codes.size(), fmt::join(codes.begin(), codes.begin() + most, ", "));
}

}  // namespace

const LanguageTag* LanguageMarks::find_tag(const std::string& asked) const {
  std::string own = ascii_lowercase(asked);
  std::ranges::replace(own, '-', '_');
  std::vector<std::string> codes;
  for (const LanguageTag& tag : tags) {
    if (ascii_lowercase(tag.piece) == own) return &tag;
    codes.push_back(tag.code);
  }
  const auto found = std::ranges::find(tags, best_code(asked, codes), &LanguageTag::code);
  return found == tags.end() ? nullptr : &*found;
}

std::optional<LanguageChoice> LanguageMarks::find(const Languages& asked) const {
  if (tags.empty()) return find_prefix(prefixes, asked);
  const LanguageTag* source = find_tag(asked.source);
  const LanguageTag* target = find_tag(asked.target);
  if (source == nullptr || target == nullptr) return {};
  return LanguageChoice{{source->code, target->code}, "", source->piece, target->piece};
}

bool LanguageMarks::lists_source(const std::string& code) const {
  return std::ranges::any_of(prefixes, [&](const LanguagePrefix& prefix) { return prefix.languages.source == code; });
}

std::vector<Languages> LanguageMarks::pairs(const std::string& source) const {
  std::vector<std::string> open_targets;
  std::vector<Languages> all;
  open_targets.reserve(tags.size());
  for (const LanguageTag& tag : tags) open_targets.push_back(tag.code);
  for (const LanguagePrefix& prefix : prefixes) {
    prefix.languages.source.empty() ? open_targets.push_back(prefix.languages.target) : all.push_back(prefix.languages);
  }
  for (const std::string& from : source.empty() || !tags.empty() ? open_targets : std::vector{source}) {
    for (const std::string& to : open_targets) {
      if (from != to) all.push_back({from, to});
    }
  }
  return all;
}

std::string LanguageMarks::describe() const {
  std::vector<std::string> parts;
  parts.reserve(tags.size());
  for (const LanguageTag& tag : tags) parts.push_back(tag.code);
  if (!tags.empty()) return "between " + listed(parts);
  std::map<std::string, std::vector<std::string>> targets;
  for (const LanguagePrefix& prefix : prefixes) targets[prefix.languages.source].push_back(prefix.languages.target);
  for (const auto& [source, codes] : targets)
    parts.push_back((source.empty() ? "into " : source + " to ") + listed(codes));
  return fmt::format("{}", fmt::join(parts, "; "));
}

void refuse_languages(const LanguageMarks& marks, const Languages& asked) {
  if (asked.target.empty() || (asked.source.empty() && !marks.tags.empty())) {
    refuse(
        "this model translates {}, so name the {} language: with --source-language and --target-language, or in a "
        "config "
        "with source_language and target_language, under data or in the corpus",
        marks.describe(), asked.target.empty() ? "target" : "source");
  }
  std::string lacking = (asked.source.empty() ? "into " : asked.source + " to ") + asked.target;
  if (!marks.tags.empty()) lacking = marks.find_tag(asked.source) == nullptr ? asked.source : asked.target;
  refuse(
      "this model does not translate {}; it translates {}. `heed info MODEL --languages` lists them, and fine-tuning "
      "can add more",
      lacking, marks.describe());
}

std::vector<std::string> short_codes(const std::vector<std::string>& own_codes) {
  std::vector<std::string> iso(own_codes.size());
  std::ranges::transform(own_codes, iso.begin(), iso_code);
  std::map<std::string, int> sharing;
  for (const std::string& code : iso) ++sharing[primary_of(code)];
  // "pt" has the first claim to its code, and "pt_BR" must then keep its region.
  std::vector<size_t> order(iso.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t index) { return own_codes[index].size(); });

  std::vector<std::string> codes(iso.size());
  for (const size_t index : order) {
    const std::string primary = primary_of(iso[index]);
    const std::string tag = language_tag(own_codes[index]);
    for (const std::string& code :
         {sharing[primary] == 1 ? primary : iso[index], primary_of(tag), tag, own_codes[index]}) {
      if (codes[index].empty() && std::ranges::count(codes, code) == 0) codes[index] = code;
    }
  }
  return codes;
}

}  // namespace heed
