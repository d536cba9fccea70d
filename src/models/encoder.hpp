#pragma once

#include <memory>

#include "models/tokens.hpp"
#include "nn/config.hpp"
#include "nn/parameters.hpp"

namespace heed {

class Encoder {
 public:
  virtual ~Encoder() = default;
  /// Turns each token's embedding into its vector in context. Both are [T, D].
  virtual Var encode(Context& context, const Var& embedded, const Tokens& source) const = 0;
};

std::unique_ptr<Encoder> make_transformer_encoder(const ParameterScope& scope, const ModelConfig& config);
std::unique_ptr<Encoder> make_rnn_encoder(const ParameterScope& scope, const ModelConfig& config);
std::unique_ptr<Encoder> make_cnn_encoder(const ParameterScope& scope, const ModelConfig& config);

}  // namespace heed
