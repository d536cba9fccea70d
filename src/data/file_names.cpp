#include "data/file_names.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "data/formats/direction.hpp"
#include "data/formats/language_data.hpp"
#include "io/file_kinds.hpp"
#include "text/languages.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

// Returns the stretches of `text` between its `marks`, the last one first, since a file's name outranks its folder's.
std::vector<std::string_view> parts_from_last(std::string_view text, std::string_view marks) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    const size_t mark = text.find_last_of(marks);
    if (mark + 1 < text.size() || mark == std::string_view::npos) parts.push_back(text.substr(mark + 1));
    text = text.substr(0, mark == std::string_view::npos ? 0 : mark);
  }
  return parts;
}

std::optional<Split> split_called(std::string_view word) {
  constexpr std::array valid{"dev", "devset", "development", "newsdev", "val", "valid", "validation"};
  constexpr std::array test{"devtest", "eval", "newstest", "test", "testing", "testset", "tst"};
  if (word == "train" || word == "training") return Split::train;
  if (std::ranges::count(valid, word) > 0) return Split::valid;
  return std::ranges::count(test, word) > 0 ? std::optional(Split::test) : std::nullopt;
}

Side side_called(std::string_view word) {
  if (word == "src" || word == "source") return Side::source;
  return word == "trg" || word == "tgt" || word == "target" || word == "ref" ? Side::target : Side::none;
}

bool lacks_sentences(std::string_view name) {
  constexpr std::array documents{".srt",  ".vtt", ".ass",  ".properties", ".strings",
                                 ".yaml", ".yml", ".html", ".htm",        ".resx"};
  return std::ranges::any_of(documents, [&](const char* ending) { return name.ends_with(ending); }) ||
         std::ranges::count(parts_from_last(name, ".-_"), "vocab") > 0;
}

// Most short words are the code of some rare language, so only the common and the wanted ones count.
bool names_a_language(std::string_view word, const Languages& wanted) {
  return is_language(word) || is_wanted(standard_tag(word), wanted);
}

// "de-en" is a pair, but "pt-br" and "de_DE" are single languages.
std::optional<Languages> pair_in(std::string_view part, const Languages& wanted) {
  const std::vector<std::string_view> words = parts_from_last(part, "-_ ");
  for (size_t index = 1; index < words.size(); ++index) {
    Languages both{language_coded(words[index]), language_coded(words[index - 1])};
    if (both.source.empty() || both.target.empty() || language_closeness(both.source, both.target) > 0) continue;
    const bool is_region = words[index - 1] != ascii_lowercase(words[index - 1]) && words[index][0] >= 'a';
    const bool are_both_known = names_a_language(words[index], wanted) && names_a_language(words[index - 1], wanted);
    const bool is_long = words[index].size() == 3 && words[index - 1].size() == 3 && words.size() == 2;
    if (!is_region && (are_both_known || is_long || is_wanted(both.target, wanted))) return both;
  }
  return std::nullopt;
}

// The side may be all of the part, as "zh_CN" is, or its last or first word, as in "train_en".
std::string_view side_word_in(std::string_view part, const Languages& wanted) {
  const std::vector<std::string_view> words = parts_from_last(part, "-_ ");
  if (words.empty()) return {};
  const auto is_role = [](std::string_view word) { return side_called(ascii_lowercase(word)) != Side::none; };
  const bool has_pair = pair_in(part, wanted).has_value();
  const bool is_tag = words.size() == 1 || (words.size() == 2 && words[0].size() <= 4 && !split_called(words[0]));
  if (is_tag && !has_pair && !is_role(words[0]) && names_a_language(part, wanted)) return part;
  for (const std::string_view word : {words.front(), words.back()}) {
    if (is_role(word) || (!has_pair && names_a_language(word, wanted))) return word;
  }
  // A pair may come before the side's language, as in "train_de-en_de".
  const bool follows_pair = has_pair && pair_in(part.substr(0, part.size() - words[0].size()), wanted);
  return follows_pair && names_a_language(words[0], wanted) ? words[0] : std::string_view();
}

}  // namespace

FileName read_file_name(const Path& path, const Languages& wanted) {
  const std::string name = without_compression_ending(path).string();
  FileName found;
  const std::string lower = ascii_lowercase(name);
  for (const std::string_view word : parts_from_last(lower, "/.-_ 0123456789")) {
    if (!found.split) found.split = split_called(word);
  }
  found.lacks_sentences = lacks_sentences(ascii_lowercase(Path(name).filename().string()));
  for (const std::string_view part : parts_from_last(name, "/.")) {
    if (!found.pair) found.pair = pair_in(part, wanted);
    const std::string_view word = found.pattern.empty() ? side_word_in(part, wanted) : std::string_view();
    if (word.empty()) continue;
    found.side = side_called(ascii_lowercase(word));
    if (found.side == Side::none) found.language = standard_tag(word);
    found.pattern = std::string(name).replace(word.data() - name.data(), word.size(), "*");
  }
  // WMT's test sets give the role beside the language, as in "newstest2014-deen-src.de.sgm" and "en-de.ref.A.de".
  for (const std::string_view role :
       {"-src.*", "-ref.*", ".src.*", ".tgt.*", ".trg.*", ".ref.*", ".refA.*", ".refB.*", ".ref.A.*", ".ref.B.*"}) {
    if (const size_t at = found.pattern.find(role); at != std::string::npos) {
      found.side = side_called(role.substr(1, 3));
      found.pattern.erase(at, role.size() - 2);
    }
  }
  return found;
}

std::string language_in_place_of(const std::set<std::string>& patterns, const Path& file) {
  const std::string name = without_compression_ending(file).string();
  for (size_t begin = 0, end = 0; begin < name.size(); begin = end + 1) {
    end = std::min(name.find_first_of("/.", begin), name.size());
    if (!patterns.contains(std::string(name).replace(begin, end - begin, "*"))) continue;
    // A modifier may follow the code, as in "sr@latin".
    return language_coded(name.substr(begin, std::min(end, name.find('@', begin)) - begin));
  }
  return {};
}

}  // namespace heed
