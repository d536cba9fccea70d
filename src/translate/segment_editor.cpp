#include "translate/segment_editor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "text/clean.hpp"
#include "text/unicode.hpp"
#include "tokenizer/near_characters.hpp"
#include "translate/recasing.hpp"

namespace heed {
namespace {

bool is_plain_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char byte) { return byte > ' ' && byte < 0x7F && byte != '\'' && byte != '"'; });
}

size_t count_letters(std::string_view text) {
  size_t letters = 0;
  for (size_t position = 0; position < text.size();) letters += is_letter(next_character(text, position)) ? 1 : 0;
  return letters;
}

/// A lone letter in brackets, as in "(c) 2020", is a sign.
bool is_wording(std::string_view word) {
  const bool is_bracketed = word.size() == 3 && (word[0] == '(' || word[0] == '[');
  return !is_bracketed && count_letters(word) > 0;
}

/// Widens a stretch to the whole of its word, number or code, such as "A5-0123/2000".
Stretch whole_word(std::string_view text, Stretch part) {
  const auto belongs = [](char32_t character) { return is_alphanumeric(character) && !is_unspaced(character); };
  const auto joins = [&](size_t at) {
    return at > 0 && at + 1 < text.size() && std::string_view(".,:/-").find(text[at]) != std::string_view::npos &&
           is_digit(last_character(text.substr(0, at))) && is_digit(first_character(text.substr(at + 1)));
  };
  if (!belongs(first_character(part.of(text)))) return part;
  while (part.begin > 0 && (belongs(last_character(text.substr(0, part.begin))) || joins(part.begin - 1))) {
    part.begin = character_start(text, part.begin - 1);
  }
  while (part.end < text.size() && (belongs(first_character(text.substr(part.end))) || joins(part.end))) {
    next_character(text, part.end);
  }
  return part;
}

bool has_word(std::string_view text, std::string_view word) {
  for (size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    const auto same_kind = is_digit(word[0]) ? is_digit : is_letter;
    if (same_kind(last_character(text.substr(0, at)))) continue;
    if (!runs_on(word, text.substr(at + word.size()))) return true;
  }
  return false;
}

bool closes(char32_t character) {
  return std::u32string_view(U".,;:!?)]").find(character) != std::u32string_view::npos;
}

}  // namespace

SegmentEditor::SegmentEditor(Segment& segment, std::string_view line, const Route& route)
    : segment_(segment), line_(line), route_(route) {}

void SegmentEditor::read_verbatim() {
  segment_.text = segment_.in_line.of(line_);
  segment_.origins.resize(segment_.text.size());
  for (size_t at = 0; at < segment_.text.size(); ++at) segment_.origins[at].place = segment_.in_line.begin + at;
  encode();
}

void SegmentEditor::read(std::span<const Span> spans, const Glossary* glossary) {
  size_t done = segment_.in_line.begin;
  segment_.origins.reserve(segment_.in_line.end - done);
  for (const Span& span : spans) {
    add_span(span, done);
    done = span.end;
  }
  add_text({done, segment_.in_line.end});
  if (!has_words_) return copy();
  for (const Held& held : segment_.held) {
    const bool is_blank_to_fill =
        held.space_before && held.space_after && (held.text.starts_with("...") || held.text.starts_with("___"));
    if (is_blank_to_fill) segment_.warning = "the sentence has a blank in it, which the model did not see";
  }
  if (!route_.has_capitals || may_have_unusual_case(segment_.text)) recase();
  if (glossary != nullptr) add_terms(*glossary);
  // The text may have been a term and nothing else.
  if (segment_.held.size() == 1 && segment_.text == segment_.held[0].stand_in) {
    segment_ = {.in_line = segment_.in_line, .text = segment_.held[0].text};
    return;
  }
  encode();
  if (std::ranges::count(segment_.ids, route_.tokenizers.source().unknown()) == 0) return;
  hold_unknown() ? encode() : copy();
}

void SegmentEditor::hold_numbers(std::span<const size_t> places) {
  size_t limit = segment_.text.size();
  for (size_t index = places.size(); index-- > 0;) {
    if (places[index] >= limit) continue;
    size_t end = places[index];
    next_character(segment_.text, end);
    const Stretch number = whole_word(segment_.text, {places[index], end});
    if (!has_stand_in(number)) hold(number, std::string(number.of(segment_.text)), SpanKind::word);
    limit = number.begin;
  }
  encode();
}

void SegmentEditor::add_text(Stretch stretch) {
  const std::string_view text = line_.substr(0, stretch.end);
  for (size_t begin = stretch.begin; begin < text.size();) {
    size_t end = begin;
    size_t next = begin;
    while (next < text.size() && !is_spacing(next_character(text, next))) end = next;
    const std::string_view word = text.substr(begin, end - begin);
    has_words_ = has_words_ || is_wording(word);
    // A mark or a tag that is taken out leaves no space before punctuation, and a stand-in is a word of its own.
    if (begin == stretch.begin && !word.empty() && !segment_.held.empty()) {
      space_due_ = segment_.held.back().stand_in.empty()
                       ? space_due_ && !closes(word[0])
                       : is_alphanumeric(first_character(word)) && !is_cjk(first_character(word));
    }
    is_plain_ascii(word) ? append(word, begin)
                         : append(with_known_characters(clean_text(word), route_.tokenizers.source()), begin);
    space_due_ |= next > end;
    begin = next;
  }
}

void SegmentEditor::add_span(const Span& span, size_t gap_begin) {
  const std::string_view gap = line_.substr(gap_begin, span.begin - gap_begin);
  const char32_t before = last_character(line_.substr(0, span.begin));
  const char32_t after = first_character(line_.substr(span.end));
  Held held{.text = std::string(line_.substr(span.begin, span.end - span.begin)),
            .kind = span.kind,
            .origin = span.begin,
            .space_before = is_spacing(before),
            .space_after = is_spacing(after),
            .clings = is_alphanumeric(after)};
  // Neighbours such as "%d/%d" and "%s %s" share a stand-in.
  Held* last = segment_.held.empty() ? nullptr : &segment_.held.back();
  const bool is_glue = trim(gap).empty() || (gap.size() == 1 && !is_alphanumeric(gap[0]));
  if (span.is_word() && last != nullptr && is_word(last->kind) && is_glue) {
    last->text.append(gap).append(held.text);
    last->space_after = held.space_after;
    last->clings = held.clings;
    if (span.kind == SpanKind::unnumbered) last->kind = span.kind;
    return;
  }
  add_text({gap_begin, span.begin});
  if (span.is_word())
    held.stand_in = take_stand_in(span.kind == SpanKind::unnumbered &&
                                  std::string_view("diuf").find(held.text.back()) != std::string_view::npos);
  const char32_t last_read = last_character(segment_.text);
  const bool follows_tag = gap.empty() && last != nullptr && last->kind == SpanKind::closing_tag;
  const bool separates = span.is_word() || (span.kind == SpanKind::mark && is_alphanumeric(after)) ||
                         (span.kind == SpanKind::opening_tag && follows_tag);
  space_due_ |=
      separates && (is_alphanumeric(last_read) || (closes(last_read) && !span.is_word())) && !is_cjk(last_read);
  append(held.stand_in, span.begin);
  held.place = segment_.text.size() - held.stand_in.size();
  segment_.held.push_back(std::move(held));
}

void SegmentEditor::append(std::string_view text, size_t origin) {
  if (text.empty()) return;
  if (std::exchange(space_due_, false) && !segment_.text.empty()) segment_.text += ' ';
  segment_.text += text;
  segment_.origins.resize(segment_.text.size(), {origin});
}

void SegmentEditor::recase() {
  std::vector<Stretch> words = split_words(segment_.text);
  std::erase_if(
      words, [&](Stretch word) { return !is_letter(first_character(word.of(segment_.text))) || has_stand_in(word); });
  const std::vector<CaseChange> changes = ordinary_case(segment_.text, words, route_);
  for (size_t index = changes.size(); index-- > 0;) {
    segment_.origins[changes[index].word.begin].is_shouted = changes[index].is_shouted;
    // A word that will be copied keeps its capitals.
    if (route_.tokenizers.source().can_spell(changes[index].text)) replace(changes[index].word, changes[index].text);
  }
}

bool SegmentEditor::hold_unknown() {
  const Tokenizer& tokenizer = route_.tokenizers.source();
  const std::string& text = segment_.text;
  std::vector<Stretch> unknown;
  size_t unknown_letters = 0;
  size_t held_letters = 0;
  for (const Piece& piece : tokenizer.encode_pieces(text).pieces) {
    const std::string_view own = Stretch{piece.begin, piece.end}.of(text);
    if (piece.id != tokenizer.unknown() || own.empty() || is_joiner(first_character(own))) continue;
    unknown_letters += count_letters(own);
    const Stretch word = whole_word(text, {piece.begin, piece.end});
    const bool is_next =
        !unknown.empty() && word.begin <= unknown.back().end + 1 && is_alphanumeric(first_character(word.of(text))) &&
        is_alphanumeric(last_character(unknown.back().of(text))) &&
        trim(text.substr(unknown.back().end, word.begin - std::min(word.begin, unknown.back().end))).empty();
    if (is_next || (!unknown.empty() && word.begin < unknown.back().end)) {
      unknown.back().end = std::max(word.end, unknown.back().end);
    } else if (!has_stand_in(word)) {
      unknown.push_back(word);
    }
  }
  if (unknown.empty()) return true;
  for (const Stretch& word : unknown) held_letters += count_letters(word.of(text));
  for (const Held& held : segment_.held) held_letters += count_letters(held.stand_in);
  if (2 * unknown_letters > count_letters(text) || held_letters >= count_letters(text)) {
    segment_.warning = "the model does not know the characters of this text, so it was copied";
    return false;
  }
  constexpr size_t most_shown = 40;
  const std::string_view first = unknown[0].of(text);
  segment_.warning =
      fmt::format("the model does not know all the characters, so some text was copied: \"{}\"{}",
                  first.size() > most_shown ? first.substr(0, character_start(first, most_shown)) : first,
                  unknown.size() > 1 ? " and more" : "");
  for (size_t index = unknown.size(); index-- > 0;) {
    const std::string word(unknown[index].of(text));
    hold(unknown[index], word, is_alphanumeric(first_character(word)) ? SpanKind::word : SpanKind::mark);
  }
  return true;
}

void SegmentEditor::add_terms(const Glossary& glossary) {
  const Tokenizer& target = route_.tokenizers.target();
  const std::vector<Glossary::Match> matches = glossary.find(segment_.text);
  for (size_t index = matches.size(); index-- > 0;) {
    const auto& [stretch, all] = matches[index];
    if (has_stand_in(stretch)) continue;
    std::vector<std::string> translations = *all;
    std::erase_if(translations, [&](const std::string& term) { return !Phrase::is_possible(target, term); });
    const Tokenizer& source = route_.tokenizers.source();
    const auto as_in_sentence = [&, begin = stretch.begin](const std::string& term) {
      const bool opens = begin == 0 && is_capital(first_character(segment_.text)) && lowercase(term) == term;
      return opens ? capitalised(term, route_.languages.target) : term;
    };
    // The search cannot ask for a term that the model has no pieces for, but it can for a stand-in.
    if (translations.empty() || !source.can_spell(stretch.of(segment_.text)) ||
        stretch.of(segment_.text) == segment_.text) {
      hold(stretch, as_in_sentence(all->front()), SpanKind::word);
      continue;
    }
    // A public model copies a translation that it reads, and then writes no word of its own beside it. A small model,
    // whose training is known, is only confused by that.
    if (route_.cutter.limits().trained == 0 && source.can_spell(as_in_sentence(translations[0])))
      replace(stretch, as_in_sentence(translations[0]));
    if (std::ranges::count(segment_.terms, translations) == 0) segment_.terms.push_back(std::move(translations));
  }
}

void SegmentEditor::encode() {
  segment_.ids = route_.tokenizers.source().encode(segment_.text);
  const Tokenizer& target = route_.tokenizers.target();
  std::vector<Constraint>& constraints = segment_.constraints;
  constraints.clear();
  for (const Held& held : segment_.held) {
    if (held.stand_in.empty()) continue;
    constraints.push_back({Phrase(target, held.stand_in)});
    constraints.back()[0].is_closed = true;
  }
  size_t phrases = constraints.size();
  for (const std::vector<std::string>& translations : segment_.terms) {
    Constraint constraint;
    for (const std::string& term : translations) {
      constraint.emplace_back(target, term);
      const std::string opening = capitalised(term, route_.languages.target);
      if (opening != term && lowercase(term) == term && Phrase::is_possible(target, opening))
        constraint.emplace_back(target, opening).only_first = true;
    }
    if ((phrases += constraint.size()) <= ConstraintTracker::most_phrases) constraints.push_back(std::move(constraint));
  }
}

void SegmentEditor::copy() {
  segment_ = {
      .in_line = segment_.in_line, .text = std::string(segment_.in_line.of(line_)), .warning = segment_.warning};
}

std::string SegmentEditor::take_stand_in(bool is_number) {
  const StandIns& all = route_.stand_ins;
  for (const auto* list : {is_number ? &all.numbers : &all.letters, is_number ? &all.letters : &all.numbers}) {
    for (const std::string& word : *list) {
      if (std::ranges::count(segment_.held, word, &Held::stand_in) == 0 && !has_word(segment_.in_line.of(line_), word))
        return word;
    }
  }
  return {};
}

void SegmentEditor::hold(Stretch stretch, std::string text, SpanKind kind) {
  const std::string& source = segment_.text;
  const Origin origin = segment_.origins[stretch.begin];
  const char32_t before = last_character(std::string_view(source).substr(0, stretch.begin));
  const char32_t after = first_character(std::string_view(source).substr(stretch.end));
  Held held{.text = origin.is_shouted ? uppercase(text, route_.languages.target) : std::move(text),
            .kind = kind,
            .origin = origin.place,
            .stand_in = kind == SpanKind::word ? take_stand_in(is_digit(first_character(stretch.of(source)))) : "",
            .space_before = before == ' ',
            .space_after = after == ' ',
            .clings = is_alphanumeric(after)};
  std::string rest = held.stand_in;
  if (rest.empty()) {
    // What is taken out leaves one space between words, and none at an end or before punctuation.
    const bool is_last = stretch.end == source.size() || closes(after);
    if (before == ' ' && (after == ' ' || is_last)) --stretch.begin;
    if (stretch.begin == 0 && after == ' ') ++stretch.end;
    if (before != ' ' && is_alphanumeric(before) && is_alphanumeric(after) && !is_unspaced(after)) rest = " ";
  }
  // A tag that stood just before it stays before it.
  const auto next = std::ranges::find_if(segment_.held, [&](const Held& other) { return other.place > stretch.begin; });
  const auto index = next - segment_.held.begin();
  replace(stretch, rest);
  held.place = stretch.begin;
  segment_.held.insert(segment_.held.begin() + index, std::move(held));
}

void SegmentEditor::replace(Stretch stretch, std::string_view text) {
  std::vector<Origin>& origins = segment_.origins;
  const Origin origin = origins[stretch.begin];
  const auto at = origins.erase(origins.begin() + static_cast<ptrdiff_t>(stretch.begin),
                                origins.begin() + static_cast<ptrdiff_t>(stretch.end));
  origins.insert(at, text.size(), origin);
  segment_.text.replace(stretch.begin, stretch.end - stretch.begin, text);
  for (Held& held : segment_.held) {
    if (held.place > stretch.begin)
      held.place = std::max(held.place, stretch.end) - stretch.end + stretch.begin + text.size();
  }
}

bool SegmentEditor::has_stand_in(Stretch stretch) const {
  return std::ranges::any_of(segment_.held,
                             [&](const Held& held) { return !held.stand_in.empty() && stretch.holds(held.place); });
}

}  // namespace heed
