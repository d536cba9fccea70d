#include <gmock/gmock.h>

#include "search/inference_subject.hpp"

namespace heed::testing {
namespace {

/// Every output of one to `pieces` of the three words.
std::vector<std::vector<int>> every_output(size_t pieces) {
  std::vector<std::vector<int>> all{{end_token}};
  for (size_t i = 0; all[i].size() <= pieces; ++i) {
    for (int word = first_word; word < first_word + 3; ++word) {
      std::vector<int> longer = all[i];
      longer.insert(longer.begin(), word);
      all.push_back(longer);
    }
  }
  return {all.begin() + 1, all.end()};
}

TEST(Beam, WideEnoughItIsAnExhaustiveSearch) {
  const Sequences sources = sentences({5}, 1, 6);
  for (const ModelConfig& model : {tiny_transformer(), tiny_rnn()}) {
    InferenceSubject subject(model, 6);
    Searcher searcher = subject.searcher();
    std::vector<TokenHypothesis> all;
    std::map<std::vector<int>, double> totals;
    for (const std::vector<int>& output : every_output(4)) {
      all.push_back({output});
      totals[output] = logs_of(subject.probabilities(sources[0], output), output).sum();
    }
    ASSERT_EQ(all.size(), 120U);
    for (const float penalty : {0.0F, 0.6F, 1.0F, 2.0F, -1.0F}) {
      const auto score = [&](const TokenHypothesis& h) {
        return totals[h.tokens] / std::pow(h.tokens.size(), penalty);
      };
      std::ranges::sort(all, std::greater(), score);
      SearchConfig config = capped(4, 120);
      config.length_penalty = penalty;
      for (const int n_best : {1, 7, 120}) {
        const std::vector<TokenHypothesis> found = searcher.search(requests_for(sources), config, n_best)[0];
        ASSERT_EQ(outputs_of(found), outputs_of({all.begin(), all.begin() + n_best})) << "penalty " << penalty;
        EXPECT_TRUE(close(found.back().score, score(found.back())));
      }
    }
  }
}

TEST(Beam, AWideOneKeepsTheBestOfEachStepEvenIfOneRowGivesMost) {
  constexpr int words = 150;
  constexpr int beam = 100;
  const Sequences sources = sentences({5}, 1, words);
  InferenceSubject subject(tiny_rnn(), words);
  subject.bias(end_token) = -30;
  subject.bias(first_word) = 4;
  std::vector<std::pair<double, std::vector<int>>> kept{{0, {end_token}}};
  for (int position = 0; position < 2; ++position) {
    for (const auto& [total, output] : std::exchange(kept, {})) {
      const Matrix p = subject.probabilities(sources[0], output);
      for (int word = first_word; word < words; ++word) {
        kept.emplace_back(total + std::log(p(position, word)), output);
        kept.back().second.insert(kept.back().second.end() - 1, word);
      }
    }
    std::ranges::sort(kept, std::greater());
    kept.resize(beam);
  }
  std::vector<std::vector<int>> expected(beam);
  std::ranges::transform(kept, expected.begin(), [](const auto& entry) { return entry.second; });
  ASSERT_GT(std::ranges::count(expected, first_word, [](const std::vector<int>& output) { return output[0]; }), 32);
  EXPECT_THAT(outputs_of(subject.searcher().search(requests_for(sources), capped(2, beam), beam)[0]),
              ::testing::UnorderedElementsAreArray(expected));
}

TEST(Beam, OfOneIsGreedy) {
  InferenceSubject subject(tiny_rnn(), 13);
  const Sequences sources = sentences({4, 6, 2});
  const auto results = subject.searcher().search(requests_for(sources), capped(9, 1));
  for (int i = 0; i < sources.count(); ++i) {
    const std::vector<int>& output = results[i].at(0).tokens;
    const Matrix p = subject.probabilities(sources[i], output);
    for (int t = 0; t < std::min(p.rows, 9); ++t) {
      for (int other = t == 0 ? first_word : end_token; other < 13; ++other) EXPECT_GE(p(t, output[t]), p(t, other));
    }
  }
}

TEST(Beam, TheBestIsTheSameForAnyNBest) {
  InferenceSubject subject(tiny_transformer(), 13);
  subject.bias(end_token) = 1;
  Searcher searcher = subject.searcher();
  const Sequences sources = sentences({4, 9, 2, 6, 6, 3, 12, 5});
  for (const float penalty : {0.0F, 1.0F, 1.5F}) {
    const SearchConfig config{.beam = 5, .length_penalty = penalty};
    const auto full = searcher.search(requests_for(sources), config, 5);
    for (const int n_best : {1, 3}) {
      const auto fewer = searcher.search(requests_for(sources), config, n_best);
      for (int i = 0; i < sources.count(); ++i) {
        ASSERT_EQ(full[i].size(), 5U);
        EXPECT_EQ(outputs_of(fewer[i]), outputs_of({full[i].begin(), full[i].begin() + n_best}));
      }
    }
  }
}

TEST(Ensemble, IsTheMeanOfItsDistributions) {
  InferenceSubject rnn(tiny_rnn(), 13);
  InferenceSubject transformer(tiny_transformer(), 13);
  Searcher searcher({rnn.loaded(), transformer.loaded()});
  const auto expected = [&](std::span<const int> source, std::span<const int> target) {
    return logs_of((rnn.probabilities(source, target) + transformer.probabilities(source, target)) / 2, target);
  };
  // More rows than an ensemble takes at once.
  const Batch batch{sentences({4, 7}), sentences({40, 30}, 2)};
  EXPECT_TRUE(close(Matrix(searcher.score(batch)),
                    beside(expected(batch.source[0], batch.target[0]), expected(batch.source[1], batch.target[1]))));

  std::vector<double> totals;
  for (int word = first_word; word < 13; ++word) {
    totals.push_back(expected(batch.source[1], std::vector{word, end_token}).sum());
  }
  const int best = first_word + static_cast<int>(std::ranges::max_element(totals) - totals.begin());
  EXPECT_EQ(searcher.search(requests_for(batch.source), capped(1, 40))[1][0].tokens, (std::vector{best, end_token}));
  for (const SearchConfig& config : {SearchConfig{}, SearchConfig{.sampling = {.enabled = true}}}) {
    const auto results = searcher.search(requests_for(batch.source), config, 3);
    for (const TokenHypothesis& found : results[1]) {
      EXPECT_TRUE(close(Matrix(found.log_probabilities), expected(batch.source[1], found.tokens)));
    }
  }
}

TEST(Scoring, CoversMoreRowsThanAreScannedAtOnce) {
  InferenceSubject subject(tiny_rnn(), 13);
  const Batch batch{sentences({3}), sentences({530})};
  EXPECT_TRUE(close(Matrix(subject.searcher().score(batch)),
                    logs_of(subject.probabilities(batch.source[0], batch.target[0]), batch.target[0])));
}

}  // namespace
}  // namespace heed::testing
