#include "models/shape.hpp"

#include "models/model.hpp"

namespace heed {

std::vector<AttentionBlock> attention_blocks(const ModelConfig& config) {
  const EncoderConfig& encoder = config.encoder;
  const DecoderConfig& decoder = config.decoder;
  const bool recurs = decoder.type == DecoderType::rnn;
  std::vector<AttentionBlock> blocks{
      {"model.decoder.attention", decoder.attention, decoder, recurs ? 1 : decoder.layers}};
  if (encoder.type == EncoderType::transformer) {
    blocks.push_back({"model.encoder.self_attention", encoder.self_attention, encoder, encoder.layers});
  }
  if (!recurs) blocks.push_back({"model.decoder.self_attention", decoder.self_attention, decoder, decoder.layers});
  return blocks;
}

std::string formula_suspicion(const ModelConfig& config) {
  std::string keys;
  for (const AttentionBlock& block : attention_blocks(config)) {
    if (block.config.score == "formula") keys += (keys.empty() ? "" : " or ") + std::string(block.key) + ".formula";
  }
  if (keys.empty()) return {};
  return keys + " may not be finite everywhere: look for a division by 0, or a log or sqrt of a number below 0";
}

ParameterTable parameters_of(const ModelConfig& config, const VocabularyShape& vocabulary) {
  return Model(config, vocabulary).parameters();
}

double training_flops(const ModelConfig& config, const VocabularyShape& vocabulary) {
  double weights = static_cast<double>(vocabulary.target_size) * config.dim;
  const ParameterTable table = parameters_of(config, vocabulary);
  for (const ParameterInfo& info : table.entries()) {
    const bool once_a_sentence = info.name.ends_with(".bridge.weight");
    if (info.kind == ParameterKind::matrix && !once_a_sentence) weights += static_cast<double>(info.size());
  }
  return 6 * weights;
}

}  // namespace heed
