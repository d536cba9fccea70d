#include "data/formats/columns.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/error.hpp"
#include "text/clean.hpp"
#include "text/languages.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

constexpr std::array<std::string_view, 7> source_words{"source", "src", "original", "input", "msgid", "1", "原文"};
constexpr std::array<std::string_view, 11> target_words{
    "target", "tgt", "trg", "translation", "translated", "reference", "ref", "output", "msgstr", "2", "译文"};
constexpr std::array<std::string_view, 7> filler_words{"text",    "texts",  "sentence", "sentences",
                                                       "segment", "string", "txt"};

template <typename Words>
bool among(const Words& words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

std::string plain_name(std::string_view cell) { return ascii_lowercase(clean_text(cell)); }

/// Holds what a header's cell says of its column. Both are empty if it has any other word, as a sentence does.
struct Label {
  std::string side;
  std::string language;
};

Label label_of(std::string_view cell, const std::string& wanted_language = {}) {
  constexpr size_t longest_label = 48;
  std::string name = cell.size() <= longest_label ? plain_name(cell) : "";
  if (name.starts_with("translation.")) name.erase(0, name.find('.') + 1);
  if (name == "sentence1" || name == "sentence2" || name == "text1" || name == "text2")
    return {name.substr(name.size() - 1)};
  if (name.ends_with('.')) return {};
  const auto is_tag = [&](const std::string& word) {
    const bool wanted = language_match(word, wanted_language) > 0;
    return word == "id" ? wanted && word == name : wanted || is_language(word);  // "id" is seldom Indonesian.
  };
  Label label;
  for (size_t begin = 0, end = 0; begin < name.size(); begin = end + 1) {
    end = std::min(name.find_first_of(" _.()[]#:", begin), name.size());
    const std::string word = name.substr(begin, end - begin);
    if (word.empty() || among(filler_words, word)) continue;
    const bool region = begin > 0 && name[begin - 1] == '_' && !label.language.empty() && word.size() <= 4;
    if (word.size() > 1 && (among(source_words, word) || among(target_words, word))) {
      label.side = word;
    } else if (region && word != "id") {
      label.language += '-' + word;
    } else if (is_tag(word) && (label.language.empty() || language_match(word, label.language) > 0)) {
      label.language = word;
    } else {
      return {};
    }
  }
  return label;
}

std::optional<size_t> column_number(const std::string& setting) {
  size_t number = 0;
  const auto [end, error] = std::from_chars(setting.data(), setting.data() + setting.size(), number);
  if (error != std::errc() || end != setting.data() + setting.size()) return std::nullopt;
  if (number == 0) refuse("source_column and target_column count from 1, so 0 is no column");
  return number - 1;
}

bool is_name(const std::string& setting) { return !setting.empty() && !column_number(setting); }

/// Finds the first of the best-scoring cells other than `taken`, or none if all score 0.
template <typename Score>
std::optional<size_t> best_column(const Row& names, std::optional<size_t> taken, const Score& score) {
  std::optional<size_t> best;
  int best_score = 0;
  for (size_t column = 0; column < names.size(); ++column) {
    const int found = column == taken ? 0 : score(names[column]);
    if (found > best_score) best = column;
    best_score = std::max(best_score, found);
  }
  return best;
}

std::optional<size_t> column_called(const Row& names, const std::string& setting) {
  return best_column(names, std::nullopt, [&, wanted = plain_name(setting)](const std::string& cell) {
    const std::string name = plain_name(cell);
    return name == wanted ? 2 : static_cast<int>(name.ends_with('.' + wanted));
  });
}

template <typename Words>
std::optional<size_t> column_for(const Row& names, const std::string& setting, const std::string& language,
                                 const Words& side_words, std::optional<size_t> taken) {
  if (!setting.empty()) return is_name(setting) ? column_called(names, setting) : std::nullopt;
  return best_column(names, taken, [&](const std::string& cell) {
    const Label label = label_of(cell, language);
    const int by_language = language_match(label.language, language);
    return 2 * by_language + static_cast<int>(among(side_words, label.side));
  });
}

}  // namespace

Columns numbered_columns(const CorpusConfig& config) {
  return {column_number(config.source_column), column_number(config.target_column)};
}

Columns named_columns(const Row& names, const CorpusConfig& config, const Languages& languages) {
  const Columns numbered = numbered_columns(config);
  const auto given_target =
      is_name(config.target_column) ? column_called(names, config.target_column) : numbered.target;
  Columns found;
  found.source = column_for(names, config.source_column, languages.source, source_words, given_target);
  found.target = column_for(names, config.target_column, languages.target, target_words,
                            numbered.source ? numbered.source : found.source);
  return found;
}

bool names_a_language(std::string_view cell) { return !label_of(cell).language.empty(); }

bool names_a_side(std::string_view cell) { return !label_of(cell).side.empty(); }

Columns either(const Columns& first, const Columns& second) {
  return {first.source ? first.source : second.source, first.target ? first.target : second.target};
}

Columns with_defaults(Columns columns, const std::vector<size_t>& candidates) {
  for (const size_t column : candidates) {
    if (column == columns.source || column == columns.target) continue;
    if (!columns.complete()) (columns.source ? columns.target : columns.source) = column;
  }
  return columns;
}

void check_names(const Row& names, const CorpusConfig& config, const Languages& languages, std::string_view place) {
  const Columns found = named_columns(names, config, languages);
  const bool by_language = std::ranges::count_if(names, names_a_language) >= 2;
  const auto check = [&](std::string_view side, bool present, const std::string& setting, const std::string& language) {
    if (present) return;
    if (is_name(setting)) {
      refuse("{}: {}_column is \"{}\", but the names here are {}", place, side, setting, quoted_list(names));
    }
    if (by_language && setting.empty() && !language.empty() && (found.source || found.target)) {
      refuse("{0}: data.{1}_language is \"{2}\", but the names here are {3}; change it, or set {1}_column", place, side,
             language, quoted_list(names));
    }
  };
  check("source", found.source.has_value(), config.source_column, languages.source);
  check("target", found.target.has_value(), config.target_column, languages.target);
}

std::string quoted_list(const Row& names) {
  constexpr size_t most_names = 12;
  constexpr size_t most_bytes = 40;
  std::string list;
  for (size_t index = 0; index < std::min(names.size(), most_names); ++index) {
    const std::string name = clean_text(names[index]).substr(0, most_bytes);
    list += fmt::format("{}\"{}\"", index > 0 ? ", " : "", name.substr(0, valid_utf8_prefix(name)));
  }
  return names.size() > most_names ? list + ", ..." : list;
}

}  // namespace heed
