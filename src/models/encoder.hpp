#pragma once

#include <memory>

#include "models/config.hpp"
#include "models/tokens.hpp"

namespace heed {

class Encoder {
 public:
  virtual ~Encoder() = default;
  /// From each token's embedding to its vector in context, both of the model's width.
  virtual Var encode(Context& context, const Var& embedded, const Tokens& source) const = 0;
};

std::unique_ptr<Encoder> make_transformer_encoder(const ParameterScope& scope, const ModelConfig& config);
std::unique_ptr<Encoder> make_rnn_encoder(const ParameterScope& scope, const ModelConfig& config);
std::unique_ptr<Encoder> make_cnn_encoder(const ParameterScope& scope, const ModelConfig& config);

}  // namespace heed
