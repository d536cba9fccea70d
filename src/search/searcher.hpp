#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "base/sequences.hpp"
#include "models/attention_map.hpp"
#include "models/inference_model.hpp"
#include "search/config.hpp"

namespace heed {

class Predictor;

struct SearchRequest {
  /// Ends in the end-of-sentence token.
  std::span<const int> source;
  /// Tokens that the output must begin with.
  std::span<const int> prefix;
  /// Keys this sentence's random draws, so that they do not depend on its batch. A line number serves well.
  uint64_t key = 0;
};

struct TokenHypothesis {
  /// Ends in the end-of-sentence token, and has at least one other.
  std::vector<int> tokens;
  std::vector<float> log_probabilities;
  float score = 0;
};

/// One worker's way to run a model, or an ensemble that shares a vocabulary. Not thread-safe: keep one a thread.
class Searcher {
 public:
  /// `threads` work inside the kernels. More than one pays only when there is a single batch to work on.
  explicit Searcher(const std::vector<const InferenceModel*>& models, int threads = 1);
  ~Searcher();

  /// For each request, up to `n_best` hypotheses, best first; or that many samples. The best does not depend on
  /// `n_best` as long as that is at most the beam. Fastest for sources of like length, some 256 hypotheses in all.
  std::vector<std::vector<TokenHypothesis>> search(std::span<const SearchRequest> requests, const SearchConfig& config,
                                                   int n_best = 1);

  /// The exact log-probability of each of batch.target.tokens.
  std::vector<float> score(const Batch& batch);

  /// The first model's attention in every layer, as it is forced to give `target`. Both end in end-of-sentence.
  std::vector<AttentionMap> attention(std::span<const int> source, std::span<const int> target);

 private:
  std::unique_ptr<Predictor> predictor_;
};

}  // namespace heed
