#pragma once

#include "data/pairs.hpp"
#include "support/saving.hpp"
#include "text/clean.hpp"

// The tests of the corpus formats share these.
namespace heed::testing::reading {

using ::testing::AllOf;
using ::testing::HasSubstr;

/// Each pair as "source=target", cleaned.
inline Strings pairs_in(const CorpusConfig& corpus, const Languages& languages = {}, bool notices = false) {
  Strings pairs;
  const auto add = [&](TextPair& pair) { pairs.push_back(clean_text(pair.source) + '=' + clean_text(pair.target)); };
  read_pairs(corpus, languages, add, notices);
  return pairs;
}

inline Strings read(const Path& name, std::string_view bytes, const Languages& languages = {}, bool notices = false) {
  const ScratchFolder folder;
  return pairs_in({.file = folder.write(name, bytes)}, languages, notices);
}

inline std::string fault(const Path& name, std::string_view bytes, const Languages& languages = {}) {
  return refusal([&] { read(name, bytes, languages); });
}

inline std::string notices(const Path& name, std::string_view bytes, const Languages& languages) {
  return logged([&] { read(name, bytes, languages, true); });
}

inline std::string escaped(std::string_view text) { return replaced(replaced(text, "&", "&amp;"), "<", "&lt;"); }

inline std::string awkward_sentence(Random& random) {
  return random_sentence({"word", "\"", "a<b", ">", "<b>", "&", "R&D", "\\", "Straße", "你好", "😀", "%d", "'"}, random);
}

/// Reads damaged copies of a file. Each must give valid text or an InputError.
inline void read_damaged(const Path& name, const std::string& bytes, Random& random) {
  for (int copy = 0; copy < 5; ++copy) {
    std::string damaged = bytes;
    const size_t at = random.below(bytes.size());
    if (copy == 0) damaged.resize(at);
    if (copy == 1) damaged.erase(at, random.below(30));
    if (copy == 2) damaged.insert(at, bytes.substr(random.below(bytes.size()), 40));
    if (copy > 2) damaged[at] = static_cast<char>(random.bits());
    const ScratchFolder folder;
    Strings texts;
    try {
      read_pairs(
          {.file = folder.write(name, damaged)}, {},
          [&](TextPair& pair) {
            texts.insert(texts.end(), {pair.source, pair.target});
          },
          false);
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), HasSubstr(name.string()));
    }
    for (const std::string& text : texts) EXPECT_NO_THROW(clean_text(text));
  }
}

}  // namespace heed::testing::reading
