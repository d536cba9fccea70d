#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "base/progress_bar.hpp"
#include "base/random.hpp"
#include "translate/alignment.hpp"
#include "translate/restoring.hpp"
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

TEST(PlanBatches, KeepsTheMarkedSentencesApart) {
  EXPECT_THAT(plan_batches(std::vector{5, 6, 7}, {64, 1000}, 1, {false, true, false}),
              ElementsAre(ElementsAre(1), ElementsAre(2, 0)));
}

Segmented of_letters(std::string text) {
  Segmented segmented{std::move(text), {}};
  for (size_t at = 0; at < segmented.text.size(); at += 2)
    segmented.pieces.push_back({.begin = at, .end = at + 1, .word = 0});
  segmented.pieces.emplace_back();
  return segmented;
}

TEST(Align, FollowsTheHeadsOnWhichWritingAndReadingAgree) {
  // The order is reversed. The first head looks at the next piece's source, the second at the last one's, and the third
  // always at "a".
  AttentionMap map{AttentionKind::cross, 0, 3, 5, 5, std::vector<float>(75, 0.02F), {}};
  for (int query = 0; query < 5; ++query) {
    const std::array keys{(8 - query) % 5, 4 - query, 0};
    for (int head = 0; head < 3; ++head) map.weights[(head * 5 + query) * 5 + keys.at(head)] = 0.92F;
  }
  const Alignment alignment = align(std::vector{map, map}, of_letters("a b c d"), of_letters("z y x w"));
  for (size_t word = 0; word < 4; ++word) EXPECT_GT(alignment.weights_of({2 * word, 2 * word + 1})[3 - word], 0.9);
}

TEST(Align, FollowsTheWritingHeadsIfNoneLooksBack) {
  // The one head looks at the source of the piece that it writes, and a little at that of the piece after it.
  constexpr int size = 7;
  AttentionMap map{AttentionKind::cross, 0, 1, size, size, std::vector<float>(size_t{size} * size, 0.02F), {}};
  for (int query = 0; query < size; ++query) {
    map.weights[query * size + query] = 0.7F;
    map.weights[query * size + (query + 1) % size] = 0.2F;
  }
  const Alignment alignment = align(std::vector{map, map}, of_letters("a b c d e f"), of_letters("u v w x y z"));
  for (size_t word = 0; word < 6; ++word) EXPECT_GT(alignment.weights_of({2 * word, 2 * word + 1})[word], 0.5) << word;
}

TEST(Restore, KeepsAnAddressApartFromTheWordsThatTheModelGluedToIt) {
  const Held address{.text = "https://a.org/b", .place = 4, .stand_in = "X", .space_after = false};
  const Segment segment{.text = "see X", .origins = std::vector<Origin>(5), .held = {address}};
  EXPECT_EQ(restore(segment, {.text = "Web-X-Seite"}, "de", false).text, "Web- https://a.org/b -Seite");
}

TEST(JoinSegments, JoinsRankByRankAndKeepsWhatLiesBetween) {
  const std::vector<TranslatedSegment> segments{
      {{2, 5}, {{.text = "a b", .score = -1, .links = {{4, {0, 1}}, {2, {2, 3}}}}, {.text = "c", .score = -3}}},
      {{7, 10}, {{.text = "d", .score = -2, .links = {{9, {0, 1}}}}}},
  };
  const std::vector<Alternative> joined = join_segments("- w x  y z ", segments, {.aligns = true});
  ASSERT_EQ(joined.size(), 2);
  EXPECT_EQ(joined[0].text, "- a b  d ");
  EXPECT_EQ(joined[0].score, -1.5);
  EXPECT_THAT(joined[0].alignment, ElementsAre(WordLink{0, 0}, WordLink{1, 2}, WordLink{2, 1}, WordLink{4, 3}));
  EXPECT_EQ(joined[1].text, "- c  d ");
  EXPECT_EQ(join_segments("- w x  y z ", segments, {.keeps_gaps = false})[0].text, "a b d");
}

TEST(FormatDuration, RoundsBeforeItSplits) {
  EXPECT_EQ(format_duration(-1), "0 s");
  EXPECT_EQ(format_duration(59.7), "1 min 00 s");
  EXPECT_EQ(format_duration(7625), "2 h 07 min");
}

}  // namespace
}  // namespace heed
