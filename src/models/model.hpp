#pragma once

#include <memory>
#include <span>

#include "base/vocabulary_shape.hpp"
#include "models/decoder.hpp"
#include "models/encoder.hpp"
#include "models/output_sample.hpp"

namespace heed {

/// Joins any encoder and any decoder, between the embeddings and the output layer. It holds no weights: a Context does.
/// T counts tokens, D is the model's width, and V counts the target vocabulary's pieces.
class Model {
 public:
  Model(const ModelConfig& config, const VocabularyShape& vocabulary);

  const ModelConfig& config() const { return config_; }
  const VocabularyShape& vocabulary() const { return vocabulary_; }
  const ParameterTable& parameters() const { return parameters_; }

  EncodedSource encode(Context& context, const Tokens& source) const;
  /// Returns the vector that predicts each target token, given the true ones before it, as [T, D]. This is known as
  /// teacher forcing.
  Var forward(Context& context, const EncodedSource& source, const Tokens& target) const;
  /// Adds the cross-entropy of the pairs `chosen` of a batch to `total`, which is one float64. With a sample, which
  /// must have been drawn for this batch, the softmax and the smoothing cover its pieces only.
  void add_loss(Context& context, const Batch& batch, std::span<const int> chosen, float smoothing, const View& total,
                const OutputSample* sample = nullptr) const;

  /// Returns hidden W' + b, from [T, D] to [T, V].
  Var logits(Context& context, const Var& hidden) const;
  /// Finds the likeliest pieces for hidden [T, D] without storing its logits. The weights must be packed.
  void top_k(Context& context, const Var& hidden, const TopK& out) const;

 private:
  friend class Decoding;
  /// Returns [T, D], with the table's row for each id, times sqrt(D) if the config says so.
  Var embed_with(Context& context, Parameter table, const Indices& ids) const;
  Var scaled_output(Context& context, const Var& hidden) const;

  ModelConfig config_;
  VocabularyShape vocabulary_;
  ParameterTable parameters_;
  Parameter source_embedding_;
  Parameter target_embedding_;
  Parameter output_weight_;
  Parameter output_bias_;
  std::unique_ptr<Encoder> encoder_;
  std::unique_ptr<Decoder> decoder_;
};

/// A hypothesis of the next step is a row of the last step, and the token that follows it.
struct Extension {
  int parent;
  int token;
};

/// Decodes a batch one step at a time, with cached state. The one call forks, drops and reorders hypotheses.
class Decoding {
 public:
  /// `width` is a guess at the hypotheses for each sentence.
  Decoding(Context& context, const Model& model, const Sequences& sources, int width);

  /// Returns the vector that predicts each hypothesis's next token, as [extensions, D]. At the first step the parents
  /// are the sentences, and the token is the vocabulary's start.
  Var step(std::span<const Extension> extensions);

 private:
  Context* context_;
  const Model* model_;
  std::unique_ptr<DecoderState> state_;
  Indices sentences_;
  int position_ = 0;
};

}  // namespace heed
