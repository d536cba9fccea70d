#include "data/first_pairs.hpp"

#include <unicode/uchar.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "base/log.hpp"
#include "data/formats/language_data.hpp"
#include "text/clean.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

constexpr int pairs_to_watch = 1000;

std::string start_of(std::string_view text, size_t bytes) {
  return clean_text(text.substr(0, valid_utf8_prefix(text.substr(0, bytes))));
}

std::string excerpt(const std::string& text) {
  constexpr size_t most_bytes = 160;
  return start_of(text, most_bytes) + (text.size() > most_bytes ? "..." : "");
}

}  // namespace

FirstPairs::FirstPairs(std::string name, Languages languages)
    : name_(std::move(name)), languages_(std::move(languages)) {
  const std::string source = standard_tag(languages_.source);
  const std::string target = standard_tag(languages_.target);
  const std::u32string source_letters = alphabet_of(source);
  const std::u32string target_letters = alphabet_of(target);
  if (!source_letters.empty() && !target_letters.empty()) {
    std::ranges::set_difference(source_letters, target_letters, std::back_inserter(source_.letters));
    std::ranges::set_difference(target_letters, source_letters, std::back_inserter(target_.letters));
  }
  const auto is_english = [](const std::string& tag) { return tag == "en" || tag.starts_with("en-"); };
  source_.english_words = is_english(source) && !is_english(target) && !target.empty();
  target_.english_words = is_english(target) && !is_english(source) && !source.empty();
}

bool FirstPairs::Marks::are_in(const std::string& text) const {
  for (size_t at = 0; at < text.size();) {
    const UChar32 letter = u_tolower(static_cast<UChar32>(next_character(text, at)));
    if (std::ranges::binary_search(letters, static_cast<char32_t>(letter))) return true;
  }
  constexpr std::array words{" the ",  " and ",  " you ",  " with ", " that ",
                             " this ", " what ", " they ", " it ",   " she "};
  const std::string spaced = ' ' + ascii_lowercase(text) + ' ';
  return english_words &&
         std::ranges::any_of(words, [&](const char* word) { return spaced.find(word) != std::string::npos; });
}

void FirstPairs::add(const TextPair& pair) {
  constexpr size_t most_bytes = 400;
  if (pairs_ == pairs_to_watch || is_blank(pair.source) || is_blank(pair.target)) return;
  if (pairs_++ == 0)
    log::info("{}, line {}: first pair \"{}\", \"{}\"", name_, pair.line, excerpt(pair.source), excerpt(pair.target));
  const auto leaning = [&](const std::string& side) {
    const std::string text = start_of(side, most_bytes);
    return static_cast<int>(source_.are_in(text)) - static_cast<int>(target_.are_in(text));
  };
  const int vote = leaning(pair.source) - leaning(pair.target);
  forward_ += vote > 0 ? 1 : 0;
  backward_ += vote < 0 ? 1 : 0;
  if (pairs_ == pairs_to_watch) warn_if_swapped();
}

void FirstPairs::finish() const {
  if (pairs_ < pairs_to_watch) warn_if_swapped();
}

// Names and loan words give a few votes to the wrong way.
void FirstPairs::warn_if_swapped() const {
  if (backward_ <= 4 * forward_ || 4 * backward_ < pairs_) return;
  log::warn(
      "{}: the sides look swapped. The languages are given as {} to {}, but {} of the first {} pairs run the other "
      "way. Swap data.source_language and data.target_language, or the two files, or source_column and target_column",
      name_, languages_.source, languages_.target, backward_, pairs_);
}

}  // namespace heed
