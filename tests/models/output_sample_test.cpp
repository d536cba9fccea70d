#include "models/subject.hpp"

namespace heed::testing {
namespace {

TEST(OutputSample, HoldsEveryTargetOnceAndTheShareOfTheRest) {
  const std::vector targets{7, 99, 7, 0, 42};
  OutputSample sample(100, 0.25F);
  sample.draw(std::vector{1, 2, 3}, 1);
  sample.draw(targets, 2);
  EXPECT_EQ(sample.pieces().size(), 4 + 96 / 4);
  EXPECT_EQ(std::ranges::adjacent_find(sample.pieces(), std::greater_equal()), sample.pieces().end());
  for (const int target : targets) {
    EXPECT_EQ(sample.pieces()[sample.place_of(target)], target);
    EXPECT_EQ(sample.log_weights()[sample.place_of(target)], 0);
  }
}

TEST(OutputSample, CountsEachPieceOnceOnAverage) {
  constexpr int draws = 4000;
  OutputSample sample(50, 0.3F);
  Matrix counts(1, 50);
  for (int key = 0; key < draws; ++key) {
    sample.draw(std::vector{3, 20}, key);
    for (size_t i = 0; i < sample.pieces().size(); ++i)
      counts(0, sample.pieces()[i]) += std::exp(sample.log_weights()[i]);
  }
  EXPECT_TRUE(close(counts / draws, Matrix(1, 50, 1), 0.04));
}

TEST(OutputSample, GivesTheLossOfItsWeightedPiecesAndItsGradient) {
  const Batch pair{sentences({5}), sentences({4}, 2)};
  for (const float share : {0.4F, 1.0F}) {
    Subject subject(tiny_rnn());
    OutputSample sample(tiny_vocabulary().target_size, share);
    sample.draw(pair.target.tokens, 1);
    const auto loss = [&] { return subject.loss(pair, &sample); };

    const Matrix logits = subject.formulas.logits(pair.source[0], pair.target[0]);
    std::vector<int> places = pair.target.tokens;
    for (int& place : places) place = sample.place_of(place);
    const Matrix sampled = logits.t().rows_at(sample.pieces()).t() + Matrix(sample.log_weights());
    EXPECT_TRUE(close(loss(), plain::cross_entropy(sampled, places, 0.1)));
    EXPECT_EQ(static_cast<bool>(close(loss(), subject.loss(pair))), share == 1);

    const auto fresh_loss = [&] {
      subject.weights.bind();
      return loss();
    };
    subject.weights.expect_gradients(subject.weights.gradients([&] { loss(); }), fresh_loss, in_float);
  }
}

}  // namespace
}  // namespace heed::testing
