// Prints, as CSV, one encoder layer's time and memory for a forward and backward pass over one sentence of n tokens.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <limits>

#include "backend/registry.hpp"
#include "base/float_mode.hpp"
#include "models/encoder.hpp"

namespace heed {
namespace {

constexpr int dim = 128;

using EncoderMaker = std::unique_ptr<Encoder> (*)(const ParameterScope&, const ModelConfig&);

void measure(const char* name, EncoderMaker make, const SelfAttentionConfig& attention, int tokens) {
  ModelConfig config{.dim = dim, .dropout = 0, .positions = "none"};
  config.encoder.layers = 1;
  config.encoder.self_attention = attention;
  ParameterTable table;
  const std::unique_ptr<Encoder> encoder = make(ParameterScope(table), config);

  Context context(choose_device().make_backend(1));
  const DeviceBuffer weights(context.backend(), table.flat_size());
  const DeviceBuffer gradients(context.backend(), table.flat_size());
  initialise(table, 1, weights);
  context.bind(table, weights, &gradients);
  Sequences sentence;
  sentence.add(context.counting(tokens));

  double best = std::numeric_limits<double>::max();
  for (int trial = 0; trial < 10; ++trial) {
    const auto start = std::chrono::steady_clock::now();
    const Var input = context.variable(context.filled(tokens, dim, 0.5F));
    const Var output = encoder->encode(context, input, Tokens(context, sentence, context.counting(1)));
    output.gradient->absorb(context, context.filled(tokens, dim, 1));
    context.backward();
    best = std::min(best, std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  std::printf("%s,%d,%.4f,%.4f\n", name, tokens, best, static_cast<double>(context.pool().peak_bytes()) / (1 << 20));
}

}  // namespace
}  // namespace heed

int main() {
  const heed::FlushSubnormals flush;
  std::puts("layer,tokens,milliseconds,mebibytes");
  for (int tokens = 32; tokens <= 4096; tokens *= 2) {
    heed::measure("self-attention", heed::make_transformer_encoder, {}, tokens);
    heed::measure("linear attention", heed::make_transformer_encoder, {{"linear"}}, tokens);
    heed::measure("restricted (r = 16)", heed::make_transformer_encoder, {{}, 16}, tokens);
    heed::measure("CNN (k = 3)", heed::make_cnn_encoder, {}, tokens);
    heed::measure("bidirectional GRU", heed::make_rnn_encoder, {}, tokens);
  }
}
