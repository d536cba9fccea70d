#include "search/inference_subject.hpp"

namespace heed::testing {
namespace {

/// The chance of each first token: temperature, then top-k, then top-p.
Matrix chances_under(const SamplingConfig& config, const Matrix& probabilities) {
  Matrix p = probabilities.map([&](double value) { return std::pow(value, 1 / config.temperature); });
  std::fill_n(p.values.begin(), first_word, 0);
  const auto likelier = [&](double than) { return p.map([&](double value) { return value > than ? 1 : 0; }); };
  p = p.map([&](double value) { return config.top_k == 0 || likelier(value).sum() < config.top_k ? value : 0; });
  p = p.map([&](double value) { return (p * likelier(value)).sum() < config.top_p * p.sum() ? value : 0; });
  return p / p.sum();
}

TEST(Sampling, DrawsEachTokenAsOftenAsItShould) {
  constexpr int draws = 3000;
  const Sequences source = sentences({4});
  // The large vocabulary's nucleus has over 64 tokens.
  const std::vector<std::pair<int, SamplingConfig>> cases{{13, {true}},
                                                          {13, {true, 0.5F}},
                                                          {13, {true, 3}},
                                                          {13, {true, 1, 1}},
                                                          {13, {true, 1, 3}},
                                                          {13, {true, 1, 99}},
                                                          {13, {true, 1, 0, 0.6F}},
                                                          {13, {true, 2, 5, 0.7F}},
                                                          {150, {true, 3, 0, 0.7F}}};
  for (const auto& [words, sampling] : cases) {
    SCOPED_TRACE(::testing::Message() << sampling.temperature << ", " << sampling.top_k << ", " << sampling.top_p);
    InferenceSubject subject(tiny_transformer(), words);
    SearchConfig config = capped(1);
    config.sampling = sampling;
    const auto results = subject.searcher().search(requests_for(source), config, draws);
    Matrix counts(1, words);
    for (const TokenHypothesis& drawn : results[0]) ++counts(0, drawn.tokens[0]);
    const Matrix chances = chances_under(sampling, subject.probabilities(source[0], std::vector{end_token}));
    for (int token = 0; token < words; ++token) {
      const double p = chances(0, token);
      EXPECT_NEAR(counts(0, token), draws * p, 4.5 * std::sqrt(draws * p * (1 - p))) << "token " << token;
    }
  }
}

TEST(Sampling, DependsOnTheSeedAndTheKey) {
  InferenceSubject subject(tiny_rnn(), 13);
  Searcher searcher = subject.searcher();
  const Sequences source = sentences({6});
  const auto samples = [&](uint64_t seed, uint64_t key) {
    const SearchRequest request{.source = source[0], .key = key};
    return outputs_of(searcher.search({&request, 1}, {.sampling = {.enabled = true, .seed = seed}}, 4)[0]);
  };
  const auto first = samples(1, 2);
  EXPECT_EQ(first, samples(1, 2));
  EXPECT_NE(first[0], first[1]);
  for (const auto& [seed, key] : {std::pair(2, 2), {1, 1}, {2, 1}}) EXPECT_NE(first, samples(seed, key));
}

}  // namespace
}  // namespace heed::testing
