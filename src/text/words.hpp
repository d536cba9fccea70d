#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace heed {

/// Bounds some bytes of a text.
struct Stretch {
  size_t begin = 0;
  size_t end = 0;

  std::string_view of(std::string_view text) const { return text.substr(begin, end - begin); }
  bool holds(size_t place) const { return place >= begin && place < end; }
};

/// Cuts text into runs of letters, numbers such as "1,000.5", and single other characters, and leaves out the spaces.
/// In a script without spaces each letter stands alone, with its accents.
std::vector<Stretch> split_words(std::string_view text);

/// Cuts text at its spaces alone, as alignments count words.
std::vector<Stretch> spaced_words(std::string_view text);
/// Finds the last of `words` that begins at or before a place, or else the first.
int word_at(std::span<const Stretch> words, size_t place);

/// Gives the groups of digits, in ASCII, each with its place. "1,000.5" and "1 000,5" both give "1000" and "5".
std::vector<std::pair<std::string, size_t>> digit_groups(std::string_view text);

// `language` is a code or empty. It matters to a few, such as Turkish.
std::string uppercase(std::string_view text, const std::string& language = {});
std::string lowercase(std::string_view text, const std::string& language = {});
/// Changes only the first character.
std::string capitalised(std::string_view text, const std::string& language = {});
/// Gives one character for both cases of a letter.
char32_t folded(char32_t character);
bool is_capital(char32_t character);
bool is_small_letter(char32_t character);
/// Tells whether the text has capitals, and no small letters.
bool is_in_capitals(std::string_view text);

}  // namespace heed
