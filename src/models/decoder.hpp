#pragma once

#include <memory>

#include "models/config.hpp"
#include "models/tokens.hpp"

namespace heed {

/// The hypotheses of one decoding step, a row each.
struct StepRows {
  /// The row of the last step that each goes on from. Before the first step there is a row for each sentence.
  Indices parents;
  Indices sentences;
  int position;
};

/// What a decoder remembers from one step to the next.
class DecoderState {
 public:
  virtual ~DecoderState() = default;
  /// From the embedding of each row's last token to the vector that predicts its next.
  virtual Var step(Context& context, const Var& embedded, const StepRows& rows) = 0;
};

class Decoder {
 public:
  virtual ~Decoder() = default;
  /// Every step at once, given the embedding of the token before each target token.
  virtual Var forward(Context& context, const Var& embedded, const Tokens& target,
                      const EncodedSource& source) const = 0;
  /// `expected_rows` is a guess at the most tokens that the hypotheses will hold at once, shared ones counted once.
  virtual std::unique_ptr<DecoderState> start(Context& context, const EncodedSource& source,
                                              int expected_rows) const = 0;
};

std::unique_ptr<Decoder> make_transformer_decoder(const ParameterScope& scope, const ModelConfig& config);
std::unique_ptr<Decoder> make_rnn_decoder(const ParameterScope& scope, const ModelConfig& config);

}  // namespace heed
