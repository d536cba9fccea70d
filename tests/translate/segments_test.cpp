#include "translate/segments.hpp"

#include <gtest/gtest.h>

#include "base/random.hpp"
#include "text/clean.hpp"
#include "tokenizer/training.hpp"

namespace heed {
namespace {

const Tokenizer& characters() {
  static const Tokenizers made =
      make_tokenizers({.units = {.type = UnitType::character}}, {{"abc ä 猫. Abc"}, {"cab ä 猫."}});
  return made.source();
}

std::string without_spaces(std::string text) {
  std::erase(text, ' ');
  return text;
}

TEST(LineCutter, LosesNothingOfAnOverLongLineAndKeepsEachPartInBounds) {
  const LineCutter cutter(characters(), "en", {.longest = 40, .trained = 20});
  const std::vector<std::string> bits{"a", "bc", "ä", "猫", "𝄞", "猫猫猫", " ", ". A"};
  Random random(7);
  for (int round = 0; round < 200; ++round) {
    std::string line;
    const size_t kinds = round % 2 == 0 ? bits.size() : bits.size() - 2;
    for (int count = 0; count < 60 + round; ++count) line += bits[random.below(kinds)];
    const CutLine cut = cutter.cut(line, false);
    std::string joined;
    for (const Segment& segment : cut.segments) {
      EXPECT_EQ(clean_text(segment.text), segment.text);
      EXPECT_LE(segment.ids.size(), 40);
      joined += segment.text;
    }
    EXPECT_EQ(without_spaces(joined), without_spaces(line));
    EXPECT_NE(cut.warning.find("too long"), std::string::npos);
  }
}

TEST(LineCutter, NumbersTheWordsOfItsParts) {
  const CutLine cut = LineCutter(characters(), "en", {}).cut(" Abc  cab abc. Cab abc. ", true);
  ASSERT_EQ(cut.segments.size(), 2);
  EXPECT_EQ(cut.segments[1].first_word, 3);
  EXPECT_EQ(cut.warning, "");
}

TEST(LineCutter, BoundsTheWorkOnTextThatNeverEnds) {
  const CutLine cut = LineCutter(characters(), "en", {}).cut(std::string(1'000'000, 'a'), false);
  size_t pieces = 0;
  for (const Segment& segment : cut.segments) pieces += segment.ids.size();
  EXPECT_NEAR(pieces, longest_sentence, 100);
  EXPECT_NE(cut.warning.find("truncated"), std::string::npos);
}

}  // namespace
}  // namespace heed
