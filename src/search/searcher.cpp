#include "search/searcher.hpp"

#include "base/error.hpp"
#include "base/float_mode.hpp"
#include "search/strategies.hpp"

namespace heed {

Searcher::Searcher(const std::vector<const InferenceModel*>& models, int threads)
    : predictor_(std::make_unique<Predictor>(models, threads)) {}

Searcher::~Searcher() = default;

std::vector<std::vector<TokenHypothesis>> Searcher::search(std::span<const SearchRequest> requests,
                                                           const SearchConfig& config, int n_best) {
  expect(config.beam >= 1 && n_best >= 1, "search: needs a beam");
  if (requests.empty()) return {};
  const FlushSubnormals flush;
  Sequences sources;
  for (const SearchRequest& request : requests) sources.add(request.source);

  SearchConfig wide_enough = config;
  wide_enough.beam = config.sampling.enabled ? n_best : std::max(config.beam, n_best);
  const bool is_constrained = !config.sampling.enabled && !requests[0].constraints.empty();
  // A narrower beam could not hold a hypothesis that meets a constraint beside one that waits.
  constexpr int least_constrained_beam = 5;
  if (is_constrained) wide_enough.beam = std::max(wide_enough.beam, least_constrained_beam);
  predictor_->start(sources, wide_enough.beam);
  if (requests[0].target_tag && !predictor_->vocabulary().starts_with_tag) {
    std::vector<Extension> starts(requests.size());
    for (int row = 0; row < std::ssize(starts); ++row) starts[row] = {row, predictor_->vocabulary().start};
    predictor_->step(starts);
  }
  const auto strategy = config.sampling.enabled ? sample : is_constrained ? constrained_search : beam_search;
  auto results = strategy(*predictor_, requests, wide_enough, n_best);
  predictor_->finish();
  return results;
}

std::vector<float> Searcher::score(const Batch& batch) {
  if (batch.target.count() == 0) return {};
  const FlushSubnormals flush;
  std::vector<TokenScore> wanted;
  wanted.reserve(batch.target.tokens.size());
  for (const int token : batch.target.tokens) wanted.push_back({token, 0});
  predictor_->forward(batch);
  predictor_->top_k({.wanted = wanted});
  predictor_->finish();

  std::vector<float> log_probabilities;
  log_probabilities.reserve(wanted.size());
  for (const TokenScore& each : wanted) log_probabilities.push_back(each.log_probability);
  return log_probabilities;
}

std::vector<AttentionMap> Searcher::attention(std::span<const int> source, std::span<const int> target) {
  const FlushSubnormals flush;
  return predictor_->attention(source, target);
}

}  // namespace heed
