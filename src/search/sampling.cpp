#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "base/random.hpp"
#include "search/rules.hpp"
#include "search/strategies.hpp"

namespace heed {
namespace {

struct Chance {
  int token;
  float weight;
};

double total_of(std::span<const Chance> chances) {
  return std::accumulate(chances.begin(), chances.end(), 0.0, [](double sum, Chance c) { return sum + c.weight; });
}

void sort_first(std::vector<Chance>& chances, size_t count) {
  std::partial_sort(chances.begin(), chances.begin() + static_cast<ptrdiff_t>(count), chances.end(),
                    [](Chance a, Chance b) { return std::pair(-a.weight, a.token) < std::pair(-b.weight, b.token); });
}

/// Keeps the fewest likeliest tokens that reach `share` of the total. They are few, so only a growing front is sorted.
void keep_nucleus(std::vector<Chance>& chances, double share) {
  const double wanted = share * total_of(chances);
  for (size_t front = 64;; front *= 8) {
    front = std::min(front, chances.size());
    sort_first(chances, front);
    double reached = 0;
    for (size_t i = 0; i < front; ++i) {
      reached += chances[i].weight;
      if (reached >= wanted) return chances.resize(i + 1);
    }
    if (front == chances.size()) return;
  }
}

/// Applies the temperature, then top-k, then top-p, and draws. Returns `fallback` if every token is ruled out.
int draw(std::span<const float> probabilities, const SamplingConfig& config, double uniform, int fallback,
         std::vector<Chance>& chances) {
  chances.clear();
  float top = 0;
  for (int token = 0; token < std::ssize(probabilities); ++token) {
    if (!(probabilities[token] > 0)) continue;
    chances.push_back({token, probabilities[token]});
    top = std::max(top, probabilities[token]);
  }
  if (chances.empty()) return fallback;
  if (config.top_k > 0 && config.top_k < std::ssize(chances)) {
    sort_first(chances, config.top_k);
    chances.resize(config.top_k);
  }
  if (config.temperature != 1) {
    for (Chance& chance : chances) chance.weight = std::pow(chance.weight / top, 1 / config.temperature);
  }
  if (config.top_p < 1) keep_nucleus(chances, config.top_p);

  double left = uniform * total_of(chances);
  for (const Chance& chance : chances) {
    left -= chance.weight;
    if (left < 0) return chance.token;
  }
  return chances.front().token;
}

struct Draft {
  int sentence;
  Random random;
  TokenHypothesis output;
};

}  // namespace

std::vector<std::vector<TokenHypothesis>> sample(Predictor& predictor, std::span<const SearchRequest> requests,
                                                 const SearchConfig& config, int samples) {
  const VocabularyShape& vocabulary = predictor.vocabulary();
  std::vector<Draft> drafts;
  std::vector<Extension> extensions;
  for (int sentence = 0; sentence < std::ssize(requests); ++sentence) {
    for (int i = 0; i < samples; ++i) {
      drafts.push_back({sentence, Random(mix(mix(config.sampling.seed, requests[sentence].key), i))});
      extensions.push_back({sentence, requests[sentence].last_given(vocabulary)});
    }
  }

  std::vector<std::vector<TokenHypothesis>> results(requests.size());
  std::vector<int> banned;
  std::vector<Chance> chances;
  for (int position = 0; !drafts.empty(); ++position) {
    predictor.step(extensions);
    List<float> all = predictor.probabilities(0, static_cast<int>(drafts.size()));
    extensions.clear();
    for (size_t row = 0; row < drafts.size(); ++row) {
      Draft& draft = drafts[row];
      const std::span<float> probabilities =
          std::span(all).subspan(row * vocabulary.target_size, vocabulary.target_size);
      const OutputRules rules(requests[draft.sentence], config, vocabulary);
      int token = rules.forced(position);
      if (token == OutputRules::free_choice) {
        banned = vocabulary.never_generated;
        rules.ban(position, draft.output.tokens, banned);
        for (const int each : banned) probabilities[each] = 0;
        token = draw(probabilities, config.sampling, draft.random.uniform(), vocabulary.end, chances);
      }
      TokenHypothesis& output = draft.output;
      output.tokens.push_back(token);
      output.log_probabilities.push_back(std::log(std::max(std::numeric_limits<float>::min(), probabilities[token])));
      if (token != vocabulary.end) {
        extensions.push_back({static_cast<int>(row), token});
        continue;
      }
      output.score = length_normalised(output.total(), position + 1, config);
      results[draft.sentence].push_back(output);
    }
    std::erase_if(drafts, [&](const Draft& draft) { return draft.output.tokens.back() == vocabulary.end; });
  }
  for (std::vector<TokenHypothesis>& found : results) rank(found);
  return results;
}

}  // namespace heed
