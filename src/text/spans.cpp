#include "text/spans.hpp"

#include <re2/re2.h>
#include <unicode/uchar.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/error.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

using re2::RE2;

struct Rule {
  /// Every match holds one of these characters, so most lines need no search.
  std::string_view needs;
  SpanKind kind;
  re2::LazyRE2 pattern;
  /// This is set if a failed attempt never reads past the start of another, so that matches may have any length.
  bool is_unlimited = false;
};

// Of two matches that start together, the longer wins.
std::span<const Rule> rules() {
  using enum SpanKind;
  static const std::array<Rule, 18> all{{
      {"<",
       opening_tag,
       {R"(</?(?:[A-Za-z][\w:.-]*(?:\s+[\w:.@-]+(?:\s*=\s*(?:"[^"]*"|'[^']*'|[^\s"'<>]+))?)*|\d+)\s*/?>)"},
       true},
      {"<%", mark, {R"(<!--.*?-->|\{%.*?%\})"}},
      {"<", word, {R"(\b\d[\d.,]*<su[bp]>[^<>]{1,12}</su[bp]>)"}},
      {":", word, {R"(\B:[a-z][a-z_]+\b:?)"}},
      {"MD", word, {R"(\b(?:YYYY|yyyy|MM|DD|dd)(?:[-/.](?:YYYY|yyyy|YY|MM|DD|dd)){1,2}\b)"}},
      {"<`", word, {R"(<code(?:\s[^<>]*)?>[^<]*</code>|``[^`]+(?:`[^`]+)*``|`[^`\s](?:[^`]*[^`\s])?`)"}},
      {":wW",
       word,
       {R"((?:\b[a-z]{2,12}://|\bmailto:|\b[wW]{3}\.)[^\s<>"\x{A0}«»“”\x{3000}-\x{303F}\x{FF00}-\x{FF65}]+)"},
       true},
      {"@#", word, {R"([\w.+-]+@[\w-]+(?:\.[\w-]+)+|\B@\w+(?:@[\w-]+(?:\.[\w-]+)+)?|\B#[A-Za-z][\w\x{C0}-\x{24F}]*)"}},
      {"%",
       unnumbered,
       {R"(%[-+#0']*(?:\d+|\*)?(?:\.(?:\d+|\*))?(?:(?:hh|ll|[hlzjtL])[cdiosuxXfg]|[A-Za-z@]|<PRI\w+>))"}},
      {"{", unnumbered, {R"(\{(?:[:!][^{}\s]*)?\})"}},
      {"%${",
       word,
       {R"(%(?:\d+\$|\(\w+\))[-+#0']*\d*(?:\.\d+)?[hlzjtL]*[A-Za-z@]|%[A-Z_]{2,}%|%%|%L?\d+\b|)"
        R"(\$t\([^()]+\)|\$[A-Za-z_]\w*|\$\(\w+\)|)"
        R"([%$]?\{\{\{?[^{}]*\}\}\}?|[%$]?\{(?:[^{}\s]+|\w+, ?\w+(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\})"}},
      {"-",
       word,
       {R"(\B(?:(?:--[A-Za-z][\w-]*|-[a-z]+[\d-][\w-]*\w|-[a-z]{2,4}\b|-[A-Za-z]\b)(?:=[^\s,;]+|\[[^\s\]]+\])?))"}},
      {"_(", word, {R"(\b[A-Z][A-Z\d]*(?:_[A-Z\d]+)+\b|\b[A-Za-z_][\w.]*\(\))"}},
      {"&", mark, {R"(&(?:[A-Za-z]\w{1,30}|#\d{1,7}|#[xX][[:xdigit:]]{1,6});)"}},
      {"\x1B", mark, {R"(\x1B\[[\d;?]*[A-Za-z])"}},
      {"/\\.",
       word,
       {R"((?:\b[A-Za-z]:|\B\\)\\(?:[\w.()-]+(?: [\w.()-]+){0,2}\\)*[^\s<>"|]+|\B(?:~|\.\.?)?/[A-Za-z_.][\w.+-]*(?:/[\w.+-]*)*|)"
        R"(\b(?:[\w.-]+/)+[\w-]+\.[A-Za-z]\w{0,4}\b|\b\w[\w.-]*\.(?:com|org|net|edu|gov|io|txt|md|html?|xml|json|ya?ml|)"
        R"(toml|ini|conf|cfg|log|csv|tsv|pdf|docx?|xlsx?|png|jpe?g|gif|svg|zip|gz|tar|exe|sh|py|js|cpp)\b(?:/[^\s<>"]*)?)"}},
      {"\\", mark, {R"((?:\\[nrt])+)"}},
      {"._=*-\xE2", mark, {R"(\.{5,}|(?:\. ){4,}\.|…{2,}\.*|_{3,}|={3,}|\*{3,}|-{4,})"}, true},
  }};
  return all;
}

/// A search may read far past the match that it gives, so each is kept to a window. Otherwise "a*b|a" would take
/// quadratic time on a row of a's.
template <typename Take>
void for_each_match(const RE2& pattern, std::string_view line, size_t longest, const Take& take) {
  for (size_t from = 0; from < line.size();) {
    const size_t until = std::min(line.size(), from + 2 * longest);
    re2::StringPiece match;
    const bool found = pattern.Match({line.data(), line.size()}, from, until, RE2::UNANCHORED, &match, 1);
    const size_t begin = found ? match.data() - line.data() : until;
    if (until < line.size() && begin >= from + longest) {
      from += longest;
      continue;
    }
    if (found && !match.empty()) take(begin, begin + match.size());
    from = begin + std::max<size_t>(match.size(), 1);
  }
}

/// Leaves out the sentence's own punctuation after a URL or a path.
size_t size_without_punctuation(std::string_view text) {
  auto unopened = std::ranges::count(text, ')') - std::ranges::count(text, '(');
  const bool has_bracket = text.find('[') != std::string_view::npos;
  while (text.size() > 1 && (std::string_view(".,;:!?'").find(text.back()) != std::string_view::npos ||
                             (text.back() == ')' && unopened-- > 0) || (text.back() == ']' && !has_bracket))) {
    text.remove_suffix(1);
  }
  return text.size();
}

void add_matches(const Rule& rule, std::string_view line, std::vector<Span>& spans) {
  for_each_match(
      *rule.pattern, line, rule.is_unlimited ? line.size() : SpanFinder::longest_match, [&](size_t begin, size_t end) {
        // These belong to their words, as in "50%ig", "été/hiver" and "<b>a</b>/b".
        const char32_t before = last_character(line.substr(0, begin));
        if (line[begin] == '%' && rule.kind == SpanKind::unnumbered && is_digit(before)) return;
        if ((line[begin] == '/' || line[begin] == '-') && (is_alphanumeric(before) || before == ')') && !is_cjk(before))
          return;
        if (line[begin] == '-' && is_letter(first_character(line.substr(end)))) return;
        if (rule.kind == SpanKind::word) end = begin + size_without_punctuation(line.substr(begin, end - begin));
        spans.push_back({begin, end, rule.kind});
      });
}

void add_emoji(std::string_view line, std::vector<Span>& spans) {
  // The pictographs below the arrows, such as © and ™, are ordinary punctuation.
  constexpr char32_t first_arrow = 0x2190;
  constexpr char32_t keycap = 0x20E3;
  for (size_t begin = 0, end = 0; begin < line.size(); begin = end) {
    if (static_cast<unsigned char>(line[end++]) < 0xE2) continue;
    const char32_t character = next_character(line, --end);
    const auto has = [&](UProperty property) {
      return u_hasBinaryProperty(static_cast<UChar32>(character), property) != 0;
    };
    const bool follows = !spans.empty() && spans.back().end == begin;
    if (character == keycap && begin > 0 && !follows) {
      const size_t key = line.substr(0, begin).find_last_of("0123456789#*");
      spans.push_back({key != std::string_view::npos && begin - key <= 4 ? key : begin, end, SpanKind::mark});
    } else if (follows && has(UCHAR_EMOJI_COMPONENT)) {
      spans.back().end = end;
    } else if (character >= first_arrow && (has(UCHAR_EXTENDED_PICTOGRAPHIC) || has(UCHAR_EMOJI))) {
      follows ? void(spans.back().end = end) : spans.push_back({begin, end, SpanKind::mark});
    }
  }
}

/// No language has words this long in ASCII, but keys and encoded data do.
void add_long_runs(std::string_view line, std::vector<Span>& spans) {
  constexpr size_t long_run = 100;
  const auto belongs = [](char byte) { return byte > ' ' && byte < 0x7F && byte != '<' && byte != '>'; };
  for (size_t begin = 0, end = 0; begin < line.size(); begin = ++end) {
    while (end < line.size() && belongs(line[end])) ++end;
    if (end - begin >= long_run)
      spans.push_back({begin, begin + size_without_punctuation(line.substr(begin, end - begin))});
  }
}

/// Spans that overlap become one, so that each stays whole.
std::vector<Span> without_overlaps(std::vector<Span> found) {
  std::ranges::stable_sort(found, [](const Span& one, const Span& other) {
    return std::pair(one.begin, other.end) < std::pair(other.begin, one.end);
  });
  std::vector<Span> spans;
  for (const Span& span : found) {
    if (spans.empty() || span.begin >= spans.back().end) {
      spans.push_back(span);
    } else if (span.end > spans.back().end) {
      if (spans.back().kind == SpanKind::opening_tag) {
        spans.push_back({spans.back().end, span.end, span.is_word() ? span.kind : SpanKind::mark});
      } else {
        spans.back().end = span.end;
      }
    }
  }
  return spans;
}

/// Every tag comes in as an opening one. Those that are left without a partner become marks.
void pair_tags(std::string_view line, std::vector<Span>& spans) {
  std::vector<std::pair<std::string, int>> open;
  std::map<std::string, int> open_count;
  for (int index = 0; index < std::ssize(spans); ++index) {
    Span& span = spans[index];
    if (span.kind != SpanKind::opening_tag) continue;
    span.kind = SpanKind::mark;
    const std::string_view tag = line.substr(span.begin, span.end - span.begin);
    if (tag.ends_with("/>")) continue;
    const size_t start = tag[1] == '/' ? 2 : 1;
    const std::string name = ascii_lowercase(tag.substr(start, tag.find_first_of(" \t>") - start));
    if (start == 1) {
      ++open_count[name];
      open.emplace_back(name, index);
    } else if (open_count[name] > 0) {
      for (; open.back().first != name; open.pop_back()) --open_count[open.back().first];
      --open_count[name];
      span = {span.begin, span.end, SpanKind::closing_tag, open.back().second};
      spans[span.partner].kind = SpanKind::opening_tag;
      spans[span.partner].partner = index;
      open.pop_back();
    }
  }
}

}  // namespace

SpanFinder::SpanFinder(std::span<const std::string> patterns) {
  for (const std::string& text : patterns) {
    const auto pattern = std::make_shared<const RE2>(text, RE2::Quiet);
    if (!pattern->ok()) {
      const size_t place = text.find(pattern->error_arg());
      refuse(
          "the pattern to protect, \"{}\", is wrong{}: {}. The syntax is RE2's, which has no look-around and no "
          "back-references",
          text, place == std::string::npos ? "" : fmt::format(" from its byte {}", place + 1), pattern->error());
    }
    patterns_.push_back(pattern);
  }
}

std::vector<Span> SpanFinder::operator()(std::string_view line, bool finds_entities) const {
  std::vector<Span> spans;
  add_emoji(line, spans);
  for (const Rule& rule : rules()) {
    if (!finds_entities && rule.needs == "&") continue;
    const auto is_in_line = [&](char needed) { return line.find(needed) != std::string_view::npos; };
    if (std::ranges::any_of(rule.needs, is_in_line)) add_matches(rule, line, spans);
  }
  add_long_runs(line, spans);
  for (const auto& pattern : patterns_) {
    for_each_match(*pattern, line, longest_match, [&](size_t begin, size_t end) {
      // The space around a word is the translation's own. "\C" can match half a character.
      const std::string_view match = trim(line.substr(begin, end - begin));
      if (match.empty()) return;
      begin = match.data() - line.data();
      for (end = begin + match.size(); end < line.size() && character_start(line, end) != end;) ++end;
      spans.push_back({character_start(line, begin), end});
    });
  }
  spans = without_overlaps(std::move(spans));
  // The handles that open a post address it, and are no part of its sentence.
  size_t done = 0;
  for (Span& span : spans) {
    if (line[span.begin] != '@' || !trim(line.substr(done, span.begin - done)).empty()) break;
    span.kind = SpanKind::mark;
    done = span.end;
  }
  pair_tags(line, spans);
  return spans;
}

size_t bullet_size(std::string_view line) {
  static const re2::LazyRE2 bullet{
      R"([ \t]*(?:(?:[-*+•◦▪‣·–—]|#{1,6}|>+|\[[ xX]\]|(?:\d{1,2}\.)+|\(?(?:\d{1,2}|[a-z]|[ivx]{2,4})\))[ \t\x{A0}]+)*)"};
  re2::StringPiece rest(line.data(), line.size());
  RE2::Consume(&rest, *bullet);
  return line.size() - rest.size();
}

}  // namespace heed
