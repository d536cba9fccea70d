#pragma once

#include <cstdint>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

#include "base/sequences.hpp"
#include "models/attention_map.hpp"
#include "models/inference_model.hpp"
#include "search/config.hpp"
#include "search/constraints.hpp"

namespace heed {

class Predictor;

struct SearchRequest {
  /// This ends in the end-of-sentence token.
  std::span<const int> source;
  /// The output must begin with these tokens.
  std::span<const int> prefix;
  /// This keys the sentence's random draws, so that they do not depend on its batch. A line number serves well.
  uint64_t key = 0;
  /// A model may read the tag of the target's language before it writes. The tag is no part of the result.
  std::optional<int> target_tag;
  /// The output is to meet these, unless it is a sample. Either all the requests of a batch have some, or none has.
  std::span<const Constraint> constraints;
  /// Constraints need the spelling of each token.
  std::span<const std::string> pieces;

  /// Returns the token that the decoder has just read when it writes its first.
  int last_given(const VocabularyShape& vocabulary) const { return target_tag.value_or(vocabulary.start); }
};

struct TokenHypothesis {
  /// This ends in the end-of-sentence token, and has at least one other.
  std::vector<int> tokens;
  std::vector<float> log_probabilities;
  float score = 0;
  /// The search found no place for some constraint, and added it at the end.
  bool was_late = false;

  float total() const { return std::accumulate(log_probabilities.begin(), log_probabilities.end(), 0.0F); }

  /// Stands in for a log-probability that is not a number, so that even a broken model gives an ordered result.
  static constexpr float hopeless = -1e9F;
};

/// Runs a model, or an ensemble that shares a vocabulary. It is not thread-safe, so each thread keeps its own.
class Searcher {
 public:
  /// `threads` work inside the kernels. More than one pays only when there is a single batch to work on.
  explicit Searcher(const std::vector<const InferenceModel*>& models, int threads = 1);
  ~Searcher();

  /// Returns up to `n_best` hypotheses for each request, best first, or else that many samples. The best does not
  /// depend on `n_best` as long as that is at most the beam. It is fastest for sources of like length, and for some 256
  /// hypotheses in all.
  std::vector<std::vector<TokenHypothesis>> search(std::span<const SearchRequest> requests, const SearchConfig& config,
                                                   int n_best = 1);

  /// Returns the exact log-probability of each of batch.target.tokens.
  std::vector<float> score(const Batch& batch);

  /// Returns the first model's attention in every layer, as it is forced to give `target`. Both sentences end in the
  /// end-of-sentence token.
  std::vector<AttentionMap> attention(std::span<const int> source, std::span<const int> target);

 private:
  std::unique_ptr<Predictor> predictor_;
};

}  // namespace heed
