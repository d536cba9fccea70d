#pragma once

#include <optional>

#include "models/shape.hpp"
#include "search/searcher.hpp"
#include "support/plain_model.hpp"
#include "support/random_weights.hpp"
#include "support/tiny_models.hpp"

namespace heed::testing {

/// A random model to search with, and its formulas to judge by.
class InferenceSubject {
 public:
  InferenceSubject(const ModelConfig& config, int words)
      : config_(config), vocabulary_(tiny_vocabulary(words)), table_(parameters_of(config, vocabulary_)) {
    // Flatter distributions than a random model's, so that many outputs compete.
    named["embedding"] = named["embedding"] / 2;
  }

  /// The first call fixes the weights.
  const InferenceModel* loaded(Precision precision = Precision::float32) {
    DeviceWeightSource source(weights_.flat());
    if (!loaded_) loaded_.emplace(config_, vocabulary_, source, precision, choose_device(), 2);
    return &*loaded_;
  }
  Searcher searcher(int threads = 1) { return Searcher({loaded()}, threads); }

  /// [target tokens, vocabulary]
  Matrix probabilities(std::span<const int> source, std::span<const int> target) {
    return plain::softmax(plain::Model(config_, vocabulary_, named).logits(source, target));
  }
  double& bias(int token) { return named["output.bias"](0, token); }

 private:
  ModelConfig config_;
  VocabularyShape vocabulary_;
  ParameterTable table_;
  RandomWeights weights_{table_};
  std::optional<InferenceModel> loaded_;

 public:
  NamedWeights& named = weights_.named;
};

/// One row: the logarithm of each token's own probability.
inline Matrix logs_of(const Matrix& probabilities, std::span<const int> tokens) {
  return {1, probabilities.rows, [&](int /*row*/, int t) { return std::log(probabilities(t, tokens[t])); }};
}

inline std::vector<SearchRequest> requests_for(const Sequences& sources) {
  std::vector<SearchRequest> requests(sources.count());
  for (int i = 0; i < sources.count(); ++i) requests[i] = {.source = sources[i], .key = static_cast<uint64_t>(i)};
  return requests;
}

inline std::vector<std::vector<int>> outputs_of(const std::vector<TokenHypothesis>& hypotheses) {
  std::vector<std::vector<int>> outputs(hypotheses.size());
  std::ranges::transform(hypotheses, outputs.begin(), &TokenHypothesis::tokens);
  return outputs;
}

/// Outputs of at most this many pieces, whatever the source.
inline SearchConfig capped(int pieces, int beam = 4) {
  return {.beam = beam, .max_length_ratio = 0, .max_length_extra = pieces};
}

}  // namespace heed::testing
