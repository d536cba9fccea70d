#include "data/noise.hpp"

#include <algorithm>
#include <map>

#include "text/clean.hpp"
#include "text/unicode.hpp"
#include "text/words.hpp"
#include "tokenizer/vocabulary.hpp"

namespace heed {
namespace {

template <typename Item>
const Item& draw_from(const std::vector<Item>& items, Random& random) {
  return items[random.below(items.size())];
}

void replace_stretch(std::string& text, Stretch stretch, std::string_view other) {
  text.replace(stretch.begin, stretch.end - stretch.begin, other);
}

/// Finds the names and numbers that each side has exactly once, as their places in the source and in the target.
std::vector<std::pair<Stretch, Stretch>> shared_words(std::string_view source, std::string_view target) {
  std::map<std::string_view, std::pair<std::vector<Stretch>, std::vector<Stretch>>> places;
  for (const Stretch& word : split_words(source)) places[word.of(source)].first.push_back(word);
  for (const Stretch& word : split_words(target)) places[word.of(target)].second.push_back(word);
  std::vector<std::pair<Stretch, Stretch>> shared;
  for (const auto& [word, sides] : places) {
    const bool is_name = is_digit(first_character(word)) || (word.size() > 2 && is_capital(first_character(word)));
    if (is_name && sides.first.size() == 1 && sides.second.size() == 1)
      shared.emplace_back(sides.first[0], sides.second[0]);
  }
  return shared;
}

/// Shuffling what the digits mean keeps the two sides in step, however each writes its numbers.
bool change_digits(std::string& source, std::string& target, Random& random) {
  const auto digits_of = [](std::string text) {
    std::erase_if(text, [](char byte) { return byte < '0' || byte > '9'; });
    std::ranges::sort(text);
    return text;
  };
  if (digits_of(source).empty() || digits_of(source) != digits_of(target)) return false;
  // Zeros make round numbers, and a one is singular.
  std::string others = "23456789";
  random.shuffle(others);
  for (std::string* side : {&source, &target}) {
    for (char& byte : *side) byte = byte >= '2' && byte <= '9' ? others[byte - '2'] : byte;
  }
  return true;
}

bool add_typo(std::string& source, Random& random) {
  std::vector<Stretch> words = split_words(source);
  std::erase_if(words, [&](Stretch word) {
    return word.end - word.begin < 4 || !is_small_letter(first_character(word.of(source)));
  });
  if (words.empty()) return false;
  const Stretch word = draw_from(words, random);
  const size_t begin = character_start(source, word.begin + 1 + random.below(word.end - word.begin - 1));
  size_t end = begin;
  next_character(source, end);
  const std::string letter = source.substr(begin, end - begin);
  // The letter is left out or doubled.
  replace_stretch(source, {begin, end}, random.below(2) == 0 ? "" : letter + letter);
  return true;
}

/// Headings and messages have no full stop, and a model that has never seen one does not know where to end.
bool drop_full_stops(std::string& source, std::string& target) {
  const auto has_one = [](std::string_view text) {
    return text.size() > 3 && (text.ends_with('.') || text.ends_with("。"));
  };
  if (!has_one(source) || !has_one(target)) return false;
  for (std::string* side : {&source, &target}) side->resize(character_start(*side, side->size() - 1));
  return true;
}

bool change_case(std::string& source, std::string& target, Random& random) {
  // A model sees capitals only where translating cannot guess the usual spelling, so one word is enough.
  const std::vector<Stretch> words = split_words(source);
  const Stretch word = draw_from(words, random);
  switch (random.below(3)) {
    case 0:
      source = lowercase(source);
      return true;
    case 1:
      replace_stretch(source, word, capitalised(word.of(source)));
      return true;
    default:
      const auto shared = shared_words(source, target);
      if (shared.empty()) return false;
      const auto [own, other] = draw_from(shared, random);
      const std::string name = uppercase(own.of(source));
      replace_stretch(source, own, name);
      replace_stretch(target, other, name);
      return true;
  }
}

}  // namespace

PairNoise::PairNoise(const Tokenizers& tokenizers) : stand_ins_(tokenizers) {
  for (const std::string& piece : tokenizers.source().vocabulary().pieces()) {
    starts_markup_.push_back(piece.find_first_of("<%{$`@") != std::string::npos ||
                             piece.find("//") != std::string::npos || piece.find("--") != std::string::npos);
  }
}

bool PairNoise::may_have_markup(std::span<const int> source) const {
  return std::ranges::any_of(source.first(source.size() - 1), [&](int id) { return starts_markup_[id]; });
}

bool PairNoise::hide_markup(std::string& source, std::string& target, Random& random) const {
  const std::vector<Span> spans = span_finder_(source);
  bool changed = false;
  for (size_t index = spans.size(); index-- > 0;) {
    const Stretch own{spans[index].begin, spans[index].end};
    const size_t other = target.rfind(own.of(source));
    const std::string stand_in = spans[index].is_word() ? draw_stand_in(source, random) : "";
    if (other == std::string::npos || (spans[index].is_word() && stand_in.empty())) continue;
    target.replace(other, own.end - own.begin, stand_in);
    replace_stretch(source, own, stand_in);
    changed = true;
  }
  source = clean_text(source);
  target = clean_target(target);
  return changed;
}

bool PairNoise::disturb(std::string& source, std::string& target, Random& random) const {
  if (source.empty() || target.empty()) return false;
  // Few pairs have numbers, so most that do are used for them.
  if (random.below(3) > 0 && change_digits(source, target, random)) return true;
  const uint64_t kind = random.below(8);
  if (kind == 0) return add_typo(source, random);
  if (kind == 1) return change_case(source, target, random);
  if (kind <= 3) return drop_full_stops(source, target);
  return add_word_to_copy(source, target, random);
}

std::string PairNoise::draw_stand_in(const std::string& source, Random& random) const {
  const std::vector<std::string>& list =
      random.below(3) == 0 && !stand_ins_.numbers.empty() ? stand_ins_.numbers : stand_ins_.letters;
  // Translating uses the first few most.
  const std::string word = list.empty() ? "" : list[random.below(1 + random.below(list.size()))];
  return std::ranges::none_of(split_words(source), [&](Stretch other) { return other.of(source) == word; }) ? word : "";
}

bool PairNoise::add_word_to_copy(std::string& source, std::string& target, Random& random) const {
  const std::string stand_in = draw_stand_in(source, random);
  if (stand_in.empty()) return false;
  if (const auto shared = shared_words(source, target); !shared.empty()) {
    const auto [own, other] = draw_from(shared, random);
    replace_stretch(source, own, stand_in);
    replace_stretch(target, other, stand_in);
    return true;
  }
  // Without an alignment, the best guess is the same share of the way through each side.
  const double share = random.uniform() * 1.2 - 0.1;
  for (std::string* side : {&source, &target}) {
    const size_t space =
        share < 0 ? 0 : side->find(' ', static_cast<size_t>(share * static_cast<double>(side->size())));
    const size_t last =
        is_alphanumeric(last_character(*side)) ? side->size() : character_start(*side, side->size() - 1);
    space == 0 ? side->insert(0, stand_in + ' ') : side->insert(std::min(space, last), ' ' + stand_in);
  }
  return true;
}

}  // namespace heed
