#include <gmock/gmock.h>

#include <set>

#include "search/inference_subject.hpp"

namespace heed::testing {
namespace {

/// What beam search and sampling must both do.
class EachStrategy : public ::testing::TestWithParam<bool> {
 protected:
  void SetUp() override { config.sampling.enabled = GetParam(); }

  /// Calls check(request, hypothesis) on three results for each source.
  void each_result(const std::function<void(const SearchRequest&, const TokenHypothesis&)>& check) {
    const auto results = subject.searcher().search(requests, config, 3);
    ASSERT_EQ(results.size(), requests.size());
    for (size_t i = 0; i < results.size(); ++i) {
      EXPECT_EQ(results[i].size(), 3U);
      EXPECT_TRUE(std::ranges::is_sorted(results[i], std::greater(), &TokenHypothesis::score));
      for (const TokenHypothesis& found : results[i]) {
        ASSERT_EQ(std::ranges::find(found.tokens, end_token) + 1, found.tokens.end());
        check(requests[i], found);
      }
    }
  }
  void expect_true_scores(const SearchRequest& request, const TokenHypothesis& found) {
    const Matrix logs = logs_of(subject.probabilities(request.source, found.tokens), found.tokens);
    EXPECT_TRUE(close(Matrix(found.log_probabilities), logs));
    EXPECT_TRUE(close(found.score, logs.sum() / std::pow(logs.cols, config.length_penalty)));
  }

  InferenceSubject subject{tiny_transformer(), 13};
  const Sequences sources = sentences({4, 8, 1, 5});
  std::vector<SearchRequest> requests = requests_for(sources);
  SearchConfig config{.beam = 3, .length_penalty = 0.7F};
};
INSTANTIATE_TEST_SUITE_P(, EachStrategy, ::testing::Bool(),
                         [](const auto& each) { return each.param ? "sampling" : "beam"; });

TEST_P(EachStrategy, ScoresAsForcedScoringDoes) {
  Searcher scorer = subject.searcher();
  each_result([&](const SearchRequest& request, const TokenHypothesis& found) {
    expect_true_scores(request, found);
    Batch pair;
    pair.source.add(request.source);
    pair.target.add(found.tokens);
    EXPECT_TRUE(close(Matrix(found.log_probabilities), Matrix(scorer.score(pair))));
  });
}

TEST_P(EachStrategy, IgnoresTheBatchAndTheThreads) {
  for (ModelConfig model : {tiny_transformer(), tiny_rnn()}) {
    for (const Precision precision : {Precision::float32, Precision::int8}) {
      // Large enough for the kernels to share their work out.
      model.dim = 32;
      InferenceSubject wide(model, 600);
      config.max_length_extra = 2;
      Searcher searcher({wide.loaded(precision)});
      const auto together = Searcher({wide.loaded()}, 2).search(requests, config, 3);
      for (size_t i = 0; i < requests.size(); ++i) {
        EXPECT_EQ(outputs_of(searcher.search({&requests[i], 1}, config, 3)[0]), outputs_of(together[i]));
      }
    }
  }
}

TEST_P(EachStrategy, BeginsWithThePrefixEvenPastTheCap) {
  const std::vector<int> prefix{7, 7, 7, 12, 3};
  requests[1].prefix = requests[2].prefix = prefix;
  config.no_repeat_ngram = 2;
  each_result([&](const SearchRequest& request, const TokenHypothesis& found) {
    EXPECT_THAT(std::span(found.tokens).first(request.prefix.size()),
                ::testing::ElementsAreArray(request.prefix.data(), request.prefix.size()));
    expect_true_scores(request, found);
  });
  config.max_length_extra = 2;
  EXPECT_THAT(subject.searcher().search(requests, config)[2][0].tokens,
              ::testing::ElementsAre(7, 7, 7, 12, 3, end_token));
}

TEST_P(EachStrategy, EndsAtTheLengthCap) {
  subject.bias(end_token) = -30;
  config.max_length_ratio = 1.5F;
  config.max_length_extra = 2;
  each_result([&](const SearchRequest& request, const TokenHypothesis& found) {
    EXPECT_EQ(found.tokens.size() - 1, (request.source.size() - 1) * 3 / 2 + 2);
    expect_true_scores(request, found);
  });
}

TEST_P(EachStrategy, NeverGivesAnEmptyOutputOrAForbiddenToken) {
  subject.bias(0) = subject.bias(1) = 30;
  subject.bias(end_token) = 20;
  each_result([&](const SearchRequest& request, const TokenHypothesis& found) {
    EXPECT_THAT(found.tokens, ::testing::ElementsAre(::testing::Ge(first_word), end_token));
    expect_true_scores(request, found);
  });
}

TEST_P(EachStrategy, BlocksRepeatedNgramsAndNoShorterOnes) {
  subject.bias(end_token) = -30;
  subject.bias(5) = 8;
  const auto repeats = [](const std::vector<int>& tokens, int n) {
    std::set<std::vector<int>> seen;
    for (auto at = tokens.begin(); tokens.end() - at >= n; ++at) {
      if (!seen.emplace(at, at + n).second) return true;
    }
    return false;
  };
  // With n = 1 the words run out before the cap.
  for (const int n : {1, 2, 3}) {
    config.no_repeat_ngram = n;
    each_result([&](const SearchRequest& /*request*/, const TokenHypothesis& found) {
      EXPECT_FALSE(repeats(found.tokens, n));
      EXPECT_TRUE(n == 1 ? found.tokens.size() == 11 : repeats(found.tokens, n - 1));
    });
  }
}

TEST_P(EachStrategy, EndsOnWeightsThatAreNotNumbers) {
  subject.named["embedding"] = subject.named["embedding"] * std::nan("");
  InferenceSubject sound(tiny_rnn(), 13);
  for (const auto& models : {std::vector{subject.loaded()}, std::vector{sound.loaded(), subject.loaded()}}) {
    for (const std::vector<TokenHypothesis>& found : Searcher(models).search(requests, config, 3)) {
      ASSERT_FALSE(found.empty());
      EXPECT_EQ(found[0].tokens.back(), end_token);
      EXPECT_THAT(found[0].tokens, ::testing::Each(::testing::AllOf(::testing::Ge(end_token), ::testing::Lt(13))));
      EXPECT_LT(found[0].score, -50);
    }
  }
}

}  // namespace
}  // namespace heed::testing
