#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "base/progress_bar.hpp"
#include "base/random.hpp"
#include "translate/translation.hpp"
#include "translate/workers.hpp"

namespace heed {
namespace {

using ::testing::ElementsAre;

TEST(PlanBatches, TakesEachSentenceOnceLongestFirstWithinTheLimits) {
  Random random(1);
  std::vector<int> lengths(1000);
  for (int& length : lengths) length = 1 + static_cast<int>(random.below(60));
  lengths[500] = 900;
  std::vector<int> order;
  for (const auto& batch : plan_batches(lengths, {.sentences = 16, .pieces = 400}, 4)) {
    int pieces = 0;
    for (const int index : batch) pieces += lengths[index];
    EXPECT_TRUE(!batch.empty() && batch.size() <= 16 && (pieces <= 400 || batch.size() == 1));
    order.insert(order.end(), batch.begin(), batch.end());
  }
  EXPECT_TRUE(std::ranges::is_sorted(order, std::greater(), [&](int index) { return lengths[index]; }));
  std::vector<int> all(lengths.size());
  std::iota(all.begin(), all.end(), 0);
  EXPECT_TRUE(std::ranges::is_permutation(order, all));
}

TEST(PlanBatches, SharesAFewSentencesAmongTheThreadsByTheirWork) {
  const std::vector lengths{10, 10, 30, 10};
  EXPECT_THAT(plan_batches(lengths, {64, 1000}, 2), ElementsAre(ElementsAre(2), ElementsAre(0, 1, 3)));
  EXPECT_EQ(plan_batches(lengths, {64, 1000}, 1).size(), 1);
  EXPECT_TRUE(plan_batches({}, {64, 1000}, 2).empty());
}

Segmented with_words(std::string text, const std::vector<int>& words) {
  Segmented segmented{std::move(text), {}};
  for (const int word : words) segmented.pieces.push_back({.word = word});
  return segmented;
}

TEST(AlignWords, SumsOverPiecesAndIgnoresTheEndOfSentence) {
  // The first target word's strongest single piece is in source word 0, but word 1's two pieces outweigh it.
  const AttentionMap aligning{AttentionKind::cross, 0, 1, 3, 4, {.4, .3, .3, 0, .2, .1, 0, .7, 0, 0, 0, 1}, {}};
  const AttentionMap last{AttentionKind::cross, 1, 1, 3, 4, {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1}, {}};
  EXPECT_THAT(
      align_words(std::vector{aligning, last}, with_words("a bc", {0, 1, 1, -1}), with_words("x y", {0, 1, -1})),
      ElementsAre(WordLink{0, 1}, WordLink{1, 0}));
}

TEST(JoinParts, JoinsRankByRankAndShiftsTheAlignments) {
  std::vector<TranslatedSegment> segments{
      {0, {{.text = "a b", .score = -1, .alignment = {{0, 1}}}, {.text = "c", .score = -3}}},
      {4, {{.text = "d e", .score = -2, .alignment = {{1, 0}}}}},
  };
  const std::vector<Alternative> joined = join_segments(segments);
  ASSERT_EQ(joined.size(), 2);
  EXPECT_EQ(joined[0].text, "a b d e");
  EXPECT_EQ(joined[0].score, -1.5);
  EXPECT_THAT(joined[0].alignment, ElementsAre(WordLink{0, 1}, WordLink{5, 2}));
  EXPECT_EQ(joined[1].text, "c d e");
  EXPECT_THAT(joined[1].alignment, ElementsAre(WordLink{5, 1}));
}

TEST(FormatDuration, RoundsBeforeItSplits) {
  EXPECT_EQ(format_duration(-1), "0 s");
  EXPECT_EQ(format_duration(59.7), "1 min 00 s");
  EXPECT_EQ(format_duration(7625), "2 h 07 min");
}

}  // namespace
}  // namespace heed
