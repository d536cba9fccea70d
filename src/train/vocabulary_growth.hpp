#pragma once

#include <memory>

#include "checkpoint/model_folder.hpp"
#include "data/raw_corpus.hpp"

// A run may need languages and characters that its tokenizers, or its base model's, do not have yet.
namespace heed {

/// Gives the data the language of a side on which all the training corpora agree.
void settle_languages(DataConfig& data);

/// Adds the corpus's languages to the tokenizers, and in fine-tuning its characters too.
Tokenizers tokenizers_for(const Tokenizers& tokenizers, const Config& config, const RawCorpus& raw);

/// Serves a base model's weights, with rows for the new pieces. It is for one thread.
class GrownWeights final : public WeightSource {
 public:
  GrownWeights(SavedModel base, Tokenizers grown);

  std::span<const float> read(const ParameterInfo& parameter) override;
  void done(const ParameterInfo& parameter) override;
  /// Returns the root mean square of the target's embeddings, or 0 if there are no new pieces.
  double embedding_size();

 private:
  const ParameterInfo& old(const std::string& name) const;

  SavedModel base_;
  ParameterTable table_;
  Tokenizers grown_;
  std::vector<float> values_;
};

}  // namespace heed
