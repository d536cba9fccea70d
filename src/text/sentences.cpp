#include "text/sentences.hpp"

#include <unicode/brkiter.h>
#include <unicode/uchar.h>
#include <unicode/uscript.h>

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "base/error.hpp"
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

bool is_listed(std::string_view list, const std::string& word) {
  return list.find(' ' + word + ' ') != std::string_view::npos;
}

bool is_lower(char32_t character) {
  return u_getIntPropertyValue(static_cast<UChar32>(character), UCHAR_SENTENCE_BREAK) == U_SB_LOWER;
}

bool is_stop(char32_t character) { return u_hasBinaryProperty(static_cast<UChar32>(character), UCHAR_S_TERM) != 0; }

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
  const char32_t initial = last_part.empty() ? 0 : next_character(last_part, position);
  if (position == last_part.size() && written != "I" &&
      (is_lower(initial) || u_isupper(static_cast<UChar32>(initial)) != 0))
    return true;
  return is_listed(titles, word) || is_listed(own.words, word) ||
         (next >= '0' && next <= '9' && is_listed(before_numbers, word));
}

/// Puts a stop that Unicode's rules know, and of the same size, in the place of each that they lack. Returns nothing if
/// no stop has a letter or digit after it, which spares most lines the rules.
std::string with_known_stops(std::string_view line, bool is_armenian) {
  std::string known(line);
  bool has_stop = false;
  bool goes_on = false;
  char32_t before = 0;
  for (size_t begin = 0, end = 0; begin < line.size(); begin = end) {
    const char32_t character = next_character(line, end);
    const char32_t previous = std::exchange(before, character);
    if (character == ' ') continue;
    if (is_alphanumeric(character)) {
      goes_on = has_stop;
      // The rules would look past a number, and take "It rained. 5 came." for one sentence.
      if (has_stop && character <= '9' && previous == ' ') known[begin] = 'A';
      continue;
    }
    const bool asks_in_greek =
        character == ';' && uscript_hasScript(static_cast<UChar32>(previous), USCRIPT_GREEK) != 0;
    if (asks_in_greek || character == 0x37E || (character == ':' && is_armenian)) {
      known.replace(begin, end - begin, end - begin, '?');
    } else if (is_one_of(U"។៕།༎჻…", character)) {
      known.replace(begin, end - begin, character == U'…' ? "..." : "。");
    }
    has_stop |= is_stop(first_character(std::string_view(known).substr(begin)));
  }
  return goes_on ? known : std::string();
}

icu::BreakIterator& sentence_rules() {
  UErrorCode status = U_ZERO_ERROR;
  thread_local const std::unique_ptr<icu::BreakIterator> rules(icu::BreakIterator::createSentenceInstance("", status));
  expect(rules != nullptr, "ICU has its rules for sentences");
  return *rules;
}

/// Unicode's rules know no abbreviations, and they end a sentence at each "!" and "?".
bool is_true_end(std::string_view sentence, std::string_view rest, bool is_spaced, const Abbreviations& own) {
  size_t stop_at = sentence.size();
  while (stop_at > 0 && !is_stop(last_character(sentence.substr(0, stop_at))))
    stop_at = character_start(sentence, stop_at - 1);
  if (stop_at == 0) return false;
  const bool has_closers = stop_at < sentence.size();
  stop_at = character_start(sentence, stop_at - 1);
  const char32_t stop = first_character(sentence.substr(stop_at));
  const std::string_view before = sentence.substr(0, stop_at);
  const char32_t next = first_letter(rest);
  if (before.empty() || is_one_of(U",;:，、；：", next) || (has_closers && next == U'と')) return false;
  if (stop >= 0x80 || (stop != '.' && is_cjk(last_character(before)))) return true;
  if (!is_spaced || is_lower(next)) return false;
  return stop != '.' || has_closers || before.ends_with('.') || !stop_belongs_to_word(before, next, own);
}

}  // namespace

std::vector<std::string_view> split_sentences(std::string_view line, std::string_view language) {
  line = trim(line);
  if (line.empty()) return {};
  const std::string known = with_known_stops(line, language.starts_with("hy"));
  if (known.empty()) return {line};
  const auto* found = std::ranges::find_if(
      abbreviations, [&](const auto& entry) { return language_match(entry.language, language) > 0; });
  const Abbreviations& own = found == abbreviations.end() ? abbreviations.front() : *found;

  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUTextPointer text(utext_openUTF8(nullptr, known.data(), std::ssize(known), &status));
  icu::BreakIterator& rules = sentence_rules();
  rules.setText(text.getAlias(), status);
  std::vector<std::string_view> sentences;
  size_t begin = 0;
  for (size_t end = rules.next(); end < line.size(); end = rules.next()) {
    // French sets its closing quote apart, and an opening one may follow a Chinese stop at once.
    if (line.substr(end).starts_with("» ") || line.substr(end) == "»") end += std::string_view("»").size();
    if (const char32_t last = last_character(line.substr(0, end));
        is_one_of(U"“‘「『（《【(", last) && line[end] != ' ') {
      end = character_start(line, end - 1);
    }
    if (end <= begin || end == line.size()) continue;
    const std::string_view sentence = trim(std::string_view(known).substr(begin, end - begin));
    if (!is_true_end(sentence, line.substr(end), line[end - 1] == ' ' || line[end] == ' ', own)) continue;
    sentences.push_back(line.substr(sentence.data() - known.data(), sentence.size()));
    begin = end;
  }
  sentences.push_back(trim(line.substr(begin)));
  return sentences;
}

bool needs_space_between(std::string_view first, std::string_view second) {
  if (first.ends_with("”") || first.ends_with("’")) first.remove_suffix(std::string_view("”").size());
  return !first.empty() && !second.empty() && !is_cjk(last_character(first)) && !is_cjk(first_character(second));
}

}  // namespace heed
