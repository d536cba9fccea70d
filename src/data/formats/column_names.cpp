#include "data/formats/column_names.hpp"

#include <unicode/uchar.h>

#include <algorithm>
#include <array>
#include <unordered_map>
#include <vector>

#include "data/formats/direction.hpp"
#include "data/formats/language_data.hpp"
#include "text/clean.hpp"
#include "text/languages.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

struct HeaderWords {
  ColumnName meaning;
  std::string_view words;
};

// Case and accents do not matter. A word that two lists share would never tell columns apart, so none is in two.
const std::unordered_map<std::string, ColumnName>& header_words() {
  static const auto all = [] {
    const std::array<HeaderWords, 9> lists{{
        {{.side = Side::source, .sureness = 3}, "source src msgid"},
        {{.side = Side::target, .sureness = 3}, "target tgt trg msgstr"},
        {{.side = Side::source, .sureness = 2},
         "sources original orig originale origine origen origem origineel oryginał fuente fonte quelle quell ausgangs "
         "bron källa źródło zdroj kaynak оригинал оригінал исходный исходник источник 原文 源文 源 원문 الأصل المصدر"},
        {{.side = Side::target, .sureness = 2},
         "targets postedit postedited translation translations translated traducción traduction tradução traduzione "
         "traducere destino cible übersetzung ziel vertaling doel översättning oversættelse käännös tłumaczenie "
         "překlad fordítás çeviri terjemahan μετάφραση перевод переклад 译文 譯文 翻译 翻譯 目标 訳文 翻訳 번역 번역문 "
         "الترجمة ترجمه תרגום अनुवाद"},
        {{.side = Side::source, .sureness = 1}, "input inputs"},
        {{.side = Side::target, .sureness = 1}, "output outputs reference references ref mt"},
        {{.text = true},
         "text texts txt sentence sentences sent segment seg string phrase phrases line utterance content value word "
         "words term expression version side texto texte testo tekst frase oración palabra mot parola satz wort zin "
         "zdanie текст фраза предложение слово 文本 句子 テキスト 문장"},
        {{.aside = true},
         "id ids uid idx index key nr number context comment comments note notes remark remarks description definition "
         "score quality status label labels tag tags category domain topic genre type split date time timestamp author "
         "translator reviewer country speaker url link file filename path location license licence attribution credit "
         "credits corpus dataset doc contexto contexte kontext kommentar comentario commentaire комментарий 备注 備考"},
        {{.codes = true},
         "lang langs language languages locale lp direction idioma langue lingua sprache язык 语言 言語"},
    }};
    std::unordered_map<std::string, ColumnName> words;
    for (const auto& [meaning, list] : lists) {
      for (size_t begin = 0, end = 0; begin < list.size(); begin = end + 1) {
        end = std::min(list.find(' ', begin), list.size());
        words.emplace(folded(list.substr(begin, end - begin)), meaning);
      }
    }
    return words;
  }();
  return all;
}

struct NameWord {
  std::string text;
  /// This character came before the word. It is 0 at the start, and inside "camelCase".
  char32_t after = 0;
  bool capitals = true;
};

// Words end at anything but a letter or digit, where a capital follows a small letter, and where digits begin or end.
std::vector<NameWord> name_words(std::string_view name) {
  std::vector<NameWord> words;
  char32_t gap = 0;
  UChar32 last = 0;
  for (size_t at = 0; at < name.size();) {
    const size_t begin = at;
    const auto character = static_cast<UChar32>(next_character(name, at));
    if ((U_GET_GC_MASK(character) & (U_GC_L_MASK | U_GC_M_MASK | U_GC_ND_MASK)) == 0) {
      gap = character;
      last = 0;
      continue;
    }
    if (last == 0 || (u_islower(last) != 0 && u_isupper(character) != 0) || u_isdigit(last) != u_isdigit(character))
      words.push_back({.after = last == 0 ? gap : 0});
    words.back().text += name.substr(begin, at - begin);
    words.back().capitals = words.back().capitals && u_isupper(character) != 0;
    last = character;
  }
  for (NameWord& word : words) word.text = folded(word.text);
  // Folding leaves nothing of a mark that follows no letter, such as an emoji's variation selector.
  std::erase_if(words, [](const NameWord& word) { return word.text.empty(); });
  return words;
}

/// Adds the meanings of a name's words to a ColumnName.
class NameReader {
 public:
  explicit NameReader(const Languages& wanted) : wanted_(&wanted) {}

  void read(std::string_view part) {
    const std::vector<NameWord> words = name_words(part);
    const bool spaced = part.find(' ') != std::string_view::npos;
    for (size_t index = 0; index < words.size(); ++index) {
      const NameWord& word = words[index];
      if (index + 1 < words.size() && take_word(word.text + words[index + 1].text)) {
        ++index;
      } else if (word.text.size() <= 2 && word.text.find_first_not_of("0123456789") == std::string::npos) {
        name_.number = std::stoi(word.text);
      } else if (!take_wanted_code(word, spaced, words.size()) && !take_word(word.text) && !take_variety(word) &&
                 !take_code(word, spaced, words.size()) && !take_compound(word.text) &&
                 !(words.size() > 1 && take_inflected(word.text))) {
        unknown_ = true;
      }
    }
  }

  bool has_enough() const { return !name_.language.empty() || name_.side != Side::none; }

  ColumnName result(bool whole) {
    if (two_languages_) return {};
    name_.exact = whole && !unknown_;
    return name_;
  }

 private:
  bool take_word(const std::string& word) {
    const auto found = header_words().find(word);
    if (found == header_words().end()) return take_language(word);
    const ColumnName& meaning = found->second;
    if (meaning.sureness > name_.sureness) name_.side = meaning.side;
    name_.sureness = std::max(name_.sureness, meaning.sureness);
    name_.text = name_.text || meaning.text;
    name_.aside = name_.aside || meaning.aside;
    name_.codes = name_.codes || meaning.codes;
    return true;
  }

  bool take_language(const std::string& word) {
    const std::string code = language_called(word, *wanted_);
    if (code.empty()) return false;
    two_languages_ = two_languages_ || (name_.spelled_out && language_closeness(code, name_.language) == 0);
    name_.language = code;
    name_.spelled_out = true;
    return true;
  }

  // Among spaced words, "de" and "en" are as likely to be prepositions.
  static bool may_be_code(const NameWord& word, bool spaced, size_t words) {
    return !spaced || word.capitals || (word.after != ' ' && word.after != 0) || words <= 2;
  }

  // The config's languages go before other meanings, as for "id" and "mt". They may be any word, such as "formal".
  bool take_wanted_code(const NameWord& word, bool spaced, size_t words) {
    if (!name_.language.empty() || !may_be_code(word, spaced, words)) return false;
    const std::string code = language_coded(word.text);
    if (code.empty() && (header_words().contains(word.text) || is_language(word.text))) return false;
    if (!is_wanted(code.empty() ? word.text : code, *wanted_) || (word.text == "id" && name_.aside)) return false;
    name_.language = code.empty() ? word.text : code;
    return true;
  }

  // Most short words are the code of some rare language, so only the common ones count, or two letters alone.
  bool take_code(const NameWord& word, bool spaced, size_t words) {
    const std::string code = language_coded(word.text);
    const bool likely = is_language(word.text) || (words == 1 && word.text.size() == 2);
    if (code.empty() || !likely || !may_be_code(word, spaced, words)) return false;
    if (!name_.language.empty()) return language_closeness(code, name_.language) > 0;
    name_.language = code;
    return true;
  }

  bool take_variety(const NameWord& word) {
    if (name_.language.empty()) return false;
    for (const std::string& tag : {wanted_->source, wanted_->target}) {
      if (language_closeness(name_.language, tag) == 0 || !is_variety_of(word.text, tag)) continue;
      name_.language = tag;
      return true;
    }
    const bool joined = (word.after == '-' || word.after == '_') && (word.text.size() == 2 || word.text.size() == 4);
    if (joined) name_.language += '-' + word.text;
    return joined;
  }

  // German and Chinese join words, as in "Zieltext" and "英文原文".
  bool take_compound(const std::string& word) {
    const auto known = [&](const std::string& half) {
      return header_words().contains(half) || !language_called(half, *wanted_).empty();
    };
    for (size_t cut = 3; cut + 3 <= word.size(); ++cut) {
      if (known(word.substr(0, cut)) && known(word.substr(cut)))
        return take_word(word.substr(0, cut)) && take_word(word.substr(cut));
    }
    return false;
  }

  // An adjective has an ending, as in "Deutscher Satz" and "phrase anglaise".
  bool take_inflected(const std::string& word) {
    return word.size() > 6 &&
           (take_language(word.substr(0, word.size() - 1)) || take_language(word.substr(0, word.size() - 2)));
  }

  const Languages* wanted_;
  ColumnName name_;
  bool unknown_ = false;
  bool two_languages_ = false;
};

}  // namespace

ColumnName read_column_name(std::string_view cell, const Languages& wanted) {
  constexpr size_t longest_name = 120;
  constexpr ptrdiff_t most_spaces = 4;
  if (cell.size() > longest_name) return {};
  const std::string name = clean_text(cell);
  if (std::ranges::count(name, ' ') > most_spaces || name.find_last_of(".!?") == name.size() - 1) return {};
  const std::string word = folded(name);
  if (word == "from" || word == "to")
    return {.side = word == "to" ? Side::target : Side::source, .sureness = 1, .exact = true};
  // Data sets of post-edits have the columns src, mt and pe. Within a name, "PE" is Peru.
  if (word == "pe") return {.side = Side::target, .sureness = 2, .exact = true};

  // In a nested field's name the last part that says anything decides, so "translation.en" is no target.
  NameReader reader(wanted);
  std::string_view rest = name;
  while (!rest.empty() && !reader.has_enough()) {
    const size_t dot = rest.rfind('.');
    reader.read(rest.substr(dot + 1));
    rest = rest.substr(0, dot == std::string_view::npos ? 0 : dot);
  }
  return reader.result(rest.empty() || rest == "translation" || rest.ends_with(".translation"));
}

bool name_different_things(const ColumnName& first, const ColumnName& second, const Languages& wanted) {
  if (!first.is_known() || !second.is_known()) return false;
  if (first.side != Side::none && second.side != Side::none && first.side != second.side) return true;
  if (!first.language.empty() && !second.language.empty()) {
    // Most words of two letters are the code of some rare language.
    const auto is_likely = [&](const ColumnName& name) {
      return name.spelled_out || is_language(name.language) || is_wanted(name.language, wanted);
    };
    if (!is_likely(first) && !is_likely(second)) return false;
    return language_match(first.language, second.language) == 0 ||
           (first.exact && second.exact && first.language != second.language);
  }
  const auto is_sure = [&](const ColumnName& name) {
    return name.exact && (name.language.empty() || name.spelled_out || is_wanted(name.language, wanted));
  };
  const auto kind = [](const ColumnName& name) {
    return !name.language.empty() ? 0 : name.side != Side::none ? 1 : name.text ? 2 : 3;
  };
  return is_sure(first) && is_sure(second) && kind(first) != kind(second);
}

bool is_wanted(const std::string& tag, const Languages& wanted) {
  return language_closeness(tag, wanted.source) + language_closeness(tag, wanted.target) > 0;
}

}  // namespace heed
