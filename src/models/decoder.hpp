#pragma once

#include <memory>

#include "models/tokens.hpp"
#include "nn/config.hpp"
#include "nn/parameters.hpp"

namespace heed {

/// Describes the hypotheses of one decoding step, which are a row each.
struct StepRows {
  /// Each goes on from this row of the last step. Before the first step there is a row for each sentence.
  Indices parents;
  Indices sentences;
  int position;
};

/// Holds what a decoder remembers from one step to the next.
class DecoderState {
 public:
  virtual ~DecoderState() = default;
  /// Takes the embedding of each row's last token, and returns the vector that predicts its next. Both are [rows, D].
  virtual Var step(Context& context, const Var& embedded, const StepRows& rows) = 0;
};

class Decoder {
 public:
  virtual ~Decoder() = default;
  /// Takes every step at once, given the embedding of the token before each target token. That and the result are
  /// [T, D].
  virtual Var forward(Context& context, const Var& embedded, const Tokens& target,
                      const EncodedSource& source) const = 0;
  /// `expected_rows` is a guess at the most tokens that the hypotheses will hold at once, shared ones counted once.
  virtual std::unique_ptr<DecoderState> start(Context& context, const EncodedSource& source,
                                              int expected_rows) const = 0;
};

std::unique_ptr<Decoder> make_transformer_decoder(const ParameterScope& scope, const ModelConfig& config);
std::unique_ptr<Decoder> make_rnn_decoder(const ParameterScope& scope, const ModelConfig& config);

}  // namespace heed
