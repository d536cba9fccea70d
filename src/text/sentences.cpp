#include "text/sentences.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>

#include "text/languages.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

struct Abbreviations {
  std::string_view language;
  /// Only abbreviations that a capital often follows are listed, each between spaces.
  std::string_view words;
  /// In some languages a number with a full stop is an ordinal, as in "am 3. Mai".
  bool dotted_ordinals;
};

constexpr std::string_view titles = " mr mrs ms dr prof st sr jr mt vs cf ";
constexpr std::string_view before_numbers =
    " no nos nr art fig figs p pp vol ch sec eq ca approx tel jan feb mar apr jun jul aug sep sept oct nov dec ";
constexpr std::array<Abbreviations, 12> abbreviations{{
    {"en", " messrs rev hon gen col capt lt sgt gov sen rep pres ft dept univ viz ", false},
    {"de", " hr fr frl dipl ing med bzw ca evtl ggf inkl zzgl sog vgl bspw mio mrd abs nr str geb bzgl gem lt engl dt ",
     true},
    {"fr", " mm mme mmes mlle mgr ste av bd env ex ", false},
    {"es", " sra srta sres dra ud uds vd avda pág núm ej lic ing ", false},
    {"it", " sig sigg dott avv ing on pag es ", false},
    {"pt", " sra srta dra av pág ex eng exmo exma ", false},
    {"nl", " dhr mevr mw ir drs ing bijv blz ", false},
    {"ru", " ул им проф тов см стр рис ", false},
    {"cs", " ing mgr doc např tzv tj ul sv ", true},
    {"pl", " mgr inż np tzw tj ul św ", true},
    {"da", " hr fr ca ", true},
    {"fi", " esim mm ns ", true},
}};

bool is_one_of(std::u32string_view characters, char32_t character) {
  return characters.find(character) != std::u32string_view::npos;
}

bool is_wide_stop(char32_t character) { return is_one_of(U"。！？｡", character); }

bool is_stop(char32_t character) { return is_one_of(U".!?…؟।۔։።", character) || is_wide_stop(character); }

bool is_listed(std::string_view list, const std::string& word) {
  return list.find(' ' + word + ' ') != std::string_view::npos;
}

utf8proc_category_t category_of(char32_t character) {
  return utf8proc_category(static_cast<utf8proc_int32_t>(character));
}

/// Skips opening quotes and the like, to the letter or digit that a sentence would start with.
char32_t first_letter(std::string_view text) {
  for (size_t position = 0; position < text.size();) {
    const char32_t character = next_character(text, position);
    if (!is_one_of(U"\"'“‘„‚«»([¿¡—–- ", character) || position > 16) return character;
  }
  return 0;
}

bool stop_belongs_to_word(std::string_view before, char32_t next, const Abbreviations& own) {
  constexpr size_t longest_abbreviation = 16;
  before = before.substr(before.size() - std::min(before.size(), longest_abbreviation));
  const std::string_view written = before.substr(before.find_last_of(" (\"'") + 1);
  const std::string word = ascii_lowercase(written);
  if (word.empty()) return false;
  if (word.find_first_not_of("0123456789") == std::string::npos) {
    return word.size() <= 2 && (own.dotted_ordinals || word.size() == before.size());
  }
  // A single letter is an initial, or the end of "e.g." or "U.S.".
  const std::string_view last_part = written.substr(written.rfind('.') + 1);
  size_t position = 0;
  const auto category = last_part.empty() ? UTF8PROC_CATEGORY_CN : category_of(next_character(last_part, position));
  if (position == last_part.size() && written != "I" &&
      (category == UTF8PROC_CATEGORY_LU || category == UTF8PROC_CATEGORY_LL))
    return true;
  return is_listed(titles, word) || is_listed(own.words, word) ||
         (next >= '0' && next <= '9' && is_listed(before_numbers, word));
}

/// Finds the end of the stops at `position`, with the quotes and brackets that close after them.
size_t end_of_closers(std::string_view line, size_t position, bool wide) {
  const std::u32string_view closers = wide ? U"”’」』）》】)]\"" : U"\"'”’“‘»«)]";
  for (size_t next = position; next < line.size(); position = next) {
    const std::string_view rest = line.substr(next);
    if (rest.starts_with(" » ") || rest == " »") ++next;  // French sets its closing quote apart.
    const char32_t character = next_character(line, next);
    if (!is_stop(character) && !is_one_of(closers, character)) break;
  }
  return position;
}

}  // namespace

std::vector<std::string_view> split_sentences(std::string_view line, std::string_view language) {
  const auto* found = std::ranges::find_if(
      abbreviations, [&](const auto& entry) { return language_match(entry.language, language) > 0; });
  const Abbreviations& own = found == abbreviations.end() ? abbreviations.front() : *found;
  std::vector<std::string_view> sentences;
  size_t begin = 0;
  for (size_t position = 0; position < line.size();) {
    const size_t stop_at = position;
    const char32_t stop = next_character(line, position);
    if (!is_stop(stop)) continue;
    const std::string_view before = line.substr(begin, stop_at - begin);
    const bool wide = is_wide_stop(stop) || ((stop == '!' || stop == '?') && is_cjk(last_character(before)));
    position = end_of_closers(line, position, wide);
    if (position == line.size() || before.empty()) continue;

    const bool spaced = line[position] == ' ';
    const char32_t next = first_letter(line.substr(position));
    const bool goes_on = is_one_of(U",;:，、；：", next) || (position > stop_at + 3 && next == U'と');
    const bool lone_dot = stop == '.' && position == stop_at + 1;
    if (goes_on || (!wide && (!spaced || category_of(next) == UTF8PROC_CATEGORY_LL))) continue;
    if (lone_dot && stop_belongs_to_word(before, next, own)) continue;
    sentences.push_back(line.substr(begin, position - begin));
    begin = position + (spaced ? 1 : 0);
  }
  if (begin < line.size()) sentences.push_back(line.substr(begin));
  return sentences;
}

std::string join_sentences(std::span<const std::string> sentences) {
  std::string line;
  for (const std::string& sentence : sentences) {
    if (sentence.empty()) continue;
    std::string_view ending = line;
    if (ending.ends_with("”") || ending.ends_with("’")) ending.remove_suffix(std::string_view("”").size());
    if (!line.empty() && !is_cjk(last_character(ending)) && !is_cjk(first_character(sentence))) line += ' ';
    line += sentence;
  }
  return line;
}

}  // namespace heed
