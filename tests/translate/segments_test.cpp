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

CutLine cut_of(const std::string& line, bool split, LengthLimits limits = {}) {
  const auto make = [&](Stretch stretch) {
    return Segment{stretch, std::string(stretch.of(line)), characters().encode(stretch.of(line))};
  };
  CutLine cut;
  LineCutter(0, "en", limits).cut(line, {0, line.size()}, split, make, cut);
  return cut;
}

std::string without_spaces(std::string text) {
  std::erase(text, ' ');
  return text;
}

TEST(LineCutter, LosesNothingOfAnOverLongLineAndKeepsEachPartInBounds) {
  const std::vector<std::string> bits{"a", "bc", "ä", "猫", "𝄞", "猫猫猫", " ", ". A"};
  Random random(7);
  for (int round = 0; round < 200; ++round) {
    std::string line;
    const size_t kinds = round % 2 == 0 ? bits.size() : bits.size() - 2;
    for (int count = 0; count < 60 + round; ++count) line += bits[random.below(kinds)];
    const CutLine cut = cut_of(clean_text(line), false, {.longest = 40, .trained = 20});
    std::string joined;
    for (const Segment& segment : cut.segments) {
      EXPECT_EQ(clean_text(segment.text), segment.text);
      EXPECT_LE(segment.ids.size(), 40);
      joined += segment.text;
    }
    EXPECT_EQ(without_spaces(joined), without_spaces(line));
    EXPECT_TRUE(cut.was_too_long);
  }
}

TEST(LineCutter, SaysWhereItsPartsAre) {
  const CutLine cut = cut_of(" Abc cab abc.  Cab abc. ", true);
  ASSERT_EQ(cut.segments.size(), 2);
  EXPECT_EQ(cut.segments[1].in_line.begin, 15);
  EXPECT_FALSE(cut.was_too_long);
}

TEST(LineCutter, BoundsTheWorkOnTextThatNeverEnds) {
  const CutLine cut = cut_of(std::string(1'000'000, 'a'), false);
  size_t pieces = 0;
  for (const Segment& segment : cut.segments) pieces += segment.ids.size();
  EXPECT_NEAR(pieces, longest_sentence, 100);
  EXPECT_TRUE(cut.left_out);
}

}  // namespace
}  // namespace heed
