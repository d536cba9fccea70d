#include "translate/glossary.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/log.hpp"
#include "text/clean.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

uint64_t edge(uint32_t node, char32_t character) {
  return uint64_t{node} << 32U | (character == U'’' ? U'\'' : folded(character));
}

bool is_within_word(std::string_view text, size_t place) {
  const char32_t before = last_character(text.substr(0, place));
  const char32_t after = first_character(text.substr(place));
  return is_alphanumeric(before) && is_alphanumeric(after) && !is_unspaced(before) && !is_unspaced(after);
}

}  // namespace

Glossary::Glossary(const AidFile& aid, const Languages& languages) {
  const Path& file = aid.path;
  int64_t count = 0;
  aid.read(languages, [&](const TextPair& pair) {
    const std::string term = clean_text(pair.source);
    const std::string translation = clean_text(pair.target);
    if (term.empty() && translation.empty()) return;
    if (term.empty() || translation.empty()) {
      refuse("{}, line {}: the entry has no {}; fill it in, or delete the entry", file.string(), pair.line,
             term.empty() ? "source term" : "translation");
    }
    if (std::max(term.size(), translation.size()) > longest_term) {
      refuse("{}, line {}: a term may have {} bytes, and this is longer; give whole sentences with --memory",
             file.string(), pair.line, longest_term);
    }
    add(term, translation);
    ++count;
  });
  if (count == 0) refuse("{} has no terms; a glossary has a term and its translation in each row", file.string());
  log::info("{}: terms: {}", file.string(), count);
}

void Glossary::add(const std::string& term, const std::string& translation) {
  uint32_t node = 0;
  for (size_t position = 0; position < term.size();) {
    node = children_.try_emplace(edge(node, next_character(term, position)), children_.size() + 1).first->second;
  }
  std::vector<Entry>& entries = entries_[node];
  auto entry = std::ranges::find(entries, term, &Entry::term);
  if (entry == entries.end()) entry = entries.insert(entry, {term, {}});
  constexpr size_t most_translations = 8;
  std::vector<std::string>& known = entry->translations;
  if (known.size() < most_translations && std::ranges::count(known, translation) == 0) known.push_back(translation);
}

std::vector<Glossary::Match> Glossary::find(std::string_view text) const {
  std::vector<Match> found;
  for (size_t begin = 0; begin < text.size(); next_character(text, begin)) {
    if (is_within_word(text, begin)) continue;
    uint32_t node = 0;
    for (size_t end = begin; end < text.size();) {
      const auto child = children_.find(edge(node, next_character(text, end)));
      if (child == children_.end()) break;
      const auto entries = entries_.find(node = child->second);
      if (entries == entries_.end() || is_within_word(text, end)) continue;
      auto entry = std::ranges::find(entries->second, text.substr(begin, end - begin), &Entry::term);
      if (entry == entries->second.end())
        entry = std::ranges::find_if(entries->second, [](const Entry& each) { return !is_in_capitals(each.term); });
      if (entry != entries->second.end()) found.push_back({{begin, end}, &entry->translations});
    }
  }
  std::ranges::stable_sort(found, std::greater(),
                           [](const Match& match) { return match.stretch.end - match.stretch.begin; });
  std::vector<Match> chosen;
  for (const Match& match : found) {
    const auto overlaps = [&](const Match& other) {
      return other.stretch.begin < match.stretch.end && match.stretch.begin < other.stretch.end;
    };
    if (std::ranges::none_of(chosen, overlaps)) chosen.push_back(match);
  }
  std::ranges::sort(chosen, {}, [](const Match& match) { return match.stretch.begin; });
  return chosen;
}

}  // namespace heed
