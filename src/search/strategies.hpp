#pragma once

#include <span>
#include <vector>

#include "search/predictor.hpp"
#include "search/searcher.hpp"

// These are the ways to choose outputs. The predictor has been started on the requests' sources.
namespace heed {

std::vector<std::vector<TokenHypothesis>> beam_search(Predictor& predictor, std::span<const SearchRequest> requests,
                                                      const SearchConfig& config, int n_best);

std::vector<std::vector<TokenHypothesis>> constrained_search(Predictor& predictor,
                                                             std::span<const SearchRequest> requests,
                                                             const SearchConfig& config, int n_best);

std::vector<std::vector<TokenHypothesis>> sample(Predictor& predictor, std::span<const SearchRequest> requests,
                                                 const SearchConfig& config, int samples);

}  // namespace heed
