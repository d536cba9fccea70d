#include "models/heads.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace heed {

std::vector<Head> heads_of(const ModelConfig& config) {
  std::vector<Head> heads;
  const auto add = [&](AttentionKind kind, int layers, int count) {
    for (int index = 0; index < layers * count; ++index) heads.push_back({kind, index / count, index % count});
  };
  const DecoderConfig& decoder = config.decoder;
  const bool recurs = decoder.type == DecoderType::rnn;
  if (config.encoder.type == EncoderType::transformer)
    add(AttentionKind::encoder, config.encoder.layers, config.encoder.heads);
  if (!recurs) add(AttentionKind::decoder, decoder.layers, decoder.heads);
  add(AttentionKind::cross, recurs ? 1 : decoder.layers, decoder.heads);
  return heads;
}

WithoutHeads::WithoutHeads(WeightSource& weights, const ModelConfig& config, std::span<const Head> masked)
    : weights_(&weights) {
  for (const Head& head : masked) {
    const bool encodes = head.kind == AttentionKind::encoder;
    const int width = encodes ? config.encoder.head_width(config.dim) : config.decoder.head_width(config.dim);
    const Columns own{head.head * width, width};
    if (encodes || config.decoder.type == DecoderType::transformer) {
      zeroed_.emplace(fmt::format("{}.layers.{}.{}.out.weight", encodes ? "encoder" : "decoder", head.layer,
                                  head.kind == AttentionKind::cross ? "cross" : "self"),
                      own);
    } else if (config.decoder.projects_attention()) {
      zeroed_.emplace("decoder.attention.out.weight", own);
    } else {
      // Without a projection, what an RNN's head reads goes straight to these two.
      zeroed_.emplace("decoder.combine.weight", Columns{config.dim, config.dim});
      zeroed_.emplace("decoder.feed_context.weight", own);
    }
  }
}

std::span<const float> WithoutHeads::read(const ParameterInfo& parameter) {
  const std::span<const float> values = weights_->read(parameter);
  const auto [first, end] = zeroed_.equal_range(parameter.name);
  if (first == end) return values;
  const std::scoped_lock lock(mutex_);
  std::vector<float>& copy = copies_[parameter.name] = {values.begin(), values.end()};
  for (auto entry = first; entry != end; ++entry) {
    for (size_t row = 0; row < copy.size(); row += parameter.cols)
      std::fill_n(&copy[row + entry->second.first], entry->second.count, 0.0F);
  }
  return copy;
}

}  // namespace heed
