#include "search/constraints.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/error.hpp"
#include "text/unicode.hpp"
#include "tokenizer/stand_ins.hpp"
#include "tokenizer/vocabulary.hpp"

namespace heed {
namespace {

/// Returns how many bytes of the phrase match after `piece`, or its size as soon as all of them do.
size_t matched_after(const Phrase& phrase, size_t matched, std::string_view& piece) {
  while (!piece.empty() && matched < phrase.spelling.size()) {
    while (matched > 0 && phrase.spelling[matched] != piece[0]) matched = phrase.fallback[matched];
    matched += phrase.spelling[matched] == piece[0] ? 1 : 0;
    piece.remove_prefix(1);
  }
  return matched;
}

}  // namespace

bool Phrase::is_possible(const Tokenizer& tokenizer, std::string_view text) {
  const size_t marks = word_mark.size() * (1 + std::ranges::count(text, ' '));
  return text.size() + marks <= UINT8_MAX && tokenizer.can_spell(text) &&
         tokenizer.decode(tokenizer.encode_prefix(text)) == text;
}

Phrase::Phrase(const Tokenizer& tokenizer, std::string_view text) {
  const Vocabulary& vocabulary = tokenizer.vocabulary();
  for (const int token : tokenizer.encode_prefix(text)) {
    next_token.push_back(token);
    next_token.resize((spelling += vocabulary.pieces()[token]).size(), -1);
  }
  if (spelling.starts_with(word_mark) && is_unspaced(first_character(text))) {
    spelling.erase(0, word_mark.size());
    next_token.erase(next_token.begin(), next_token.begin() + word_mark.size());
  }
  expect(!spelling.empty() && spelling.size() <= UINT8_MAX, "a phrase has some bytes, and not too many");

  // Off the usual split, the longest piece that fits goes on.
  constexpr int unreachable = 10'000;
  tokens_left.assign(spelling.size() + 1, 0);
  for (size_t at = spelling.size(); at-- > 0;) {
    const bool is_character = character_start(spelling, at) == at;
    for (size_t size = spelling.size() - at; is_character && next_token[at] < 0 && size > 0; --size) {
      const int token = vocabulary.find(std::string_view(spelling).substr(at, size));
      if (vocabulary.kind(token) == PieceKind::text) next_token[at] = token;
    }
    tokens_left[at] =
        next_token[at] < 0 ? unreachable : 1 + tokens_left[at + vocabulary.pieces()[next_token[at]].size()];
  }

  fallback.assign(spelling.size(), 0);
  for (size_t at = 2; at < spelling.size(); ++at) {
    std::string_view last = std::string_view(spelling).substr(at - 1, 1);
    fallback[at] = static_cast<uint8_t>(matched_after(*this, fallback[at - 1], last));
  }
}

ConstraintTracker::ConstraintTracker(std::span<const Constraint> constraints, std::span<const std::string> pieces)
    : constraints_(constraints), pieces_(pieces) {
  for (size_t index = 0; index < constraints.size(); ++index) {
    expect(entries_.size() + constraints[index].size() <= most_phrases, "a sentence has few enough phrases");
    for (const Phrase& phrase : constraints[index]) entries_.push_back({&phrase, uint64_t{1} << index});
  }
}

ConstraintTracker::State ConstraintTracker::after(State state, int token, int position) const {
  const std::string& piece = pieces_[token];
  const uint64_t doubtful = std::exchange(state.just_met, 0);
  // A word also begins after a quote or a hyphen.
  const char32_t last = last_character(piece);
  const bool ends_word = is_unspaced(last) || !(is_alphanumeric(last) || std::u32string_view(U".,;:!?)").find(last) !=
                                                                             std::u32string_view::npos);
  for (size_t index = 0; index < entries_.size(); ++index) {
    const auto& [phrase, bit] = entries_[index];
    const auto runs_on_into = [phrase = phrase](std::string_view rest) {
      return phrase->is_closed && runs_on(phrase->spelling, rest);
    };
    if ((doubtful & bit) != 0 && runs_on_into(piece)) state.met &= ~bit;
    uint8_t& matched = state.matched[index];
    const size_t before = std::exchange(matched, 0);
    if ((state.met & bit) != 0 || (phrase->only_first && position > 0 && before == 0)) continue;
    std::string_view rest = piece;
    const size_t now = matched_after(*phrase, before, rest);
    if (now == phrase->spelling.size()) {
      if (runs_on_into(rest)) continue;
      state.met |= bit;
      state.just_met |= phrase->is_closed && rest.empty() ? bit : 0;
    } else if (phrase->only_first) {
      matched = now == before + piece.size() ? now : 0;
    } else {
      matched = now == 0 && ends_word && phrase->spelling.starts_with(word_mark) ? word_mark.size() : now;
    }
  }
  return state;
}

void ConstraintTracker::propose(const State& state, int position, std::vector<int>& tokens) const {
  for (size_t index = 0; index < entries_.size(); ++index) {
    const auto& [phrase, bit] = entries_[index];
    if ((state.met & bit) != 0) continue;
    const size_t matched = state.matched[index];
    if (matched > 0 && phrase->next_token[matched] >= 0) tokens.push_back(phrase->next_token[matched]);
    if (position == 0 || !phrase->only_first) tokens.push_back(phrase->next_token[0]);
  }
}

int ConstraintTracker::tokens_needed(const State& state) const {
  int needed = 0;
  int saved = 0;
  for (size_t index = 0, constraint = 0; index < entries_.size(); index += constraints_[constraint++].size()) {
    if ((state.met & entries_[index].bit) != 0) continue;
    const std::vector<int>& left = entries_[index].phrase->tokens_left;
    needed += left[0];
    saved = std::max(saved, left[0] - left[state.matched[index]]);
  }
  return needed - saved;
}

float ConstraintTracker::progress(const State& state) const {
  float nearest = 0;
  for (size_t index = 0; index < entries_.size(); ++index) {
    const auto& [phrase, bit] = entries_[index];
    if ((state.met & bit) != 0 || state.matched[index] == 0) continue;
    const auto lead = static_cast<float>(phrase->spelling.starts_with(word_mark) ? word_mark.size() : 0);
    nearest = std::max(nearest, (static_cast<float>(state.matched[index]) - lead) /
                                    (static_cast<float>(phrase->spelling.size()) - lead));
  }
  return static_cast<float>(std::popcount(state.met)) + nearest;
}

}  // namespace heed
