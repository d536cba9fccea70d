#pragma once

#include <initializer_list>

#include "base/random.hpp"
#include "base/sequences.hpp"
#include "base/vocabulary_shape.hpp"
#include "nn/config.hpp"

namespace heed::testing {

inline ModelConfig tiny_model(EncoderType encoder, DecoderType decoder, int layers = 1) {
  ModelConfig config{.dim = 8, .dropout = 0};
  config.encoder.type = encoder;
  config.decoder.type = decoder;
  for (StackConfig* stack : std::initializer_list<StackConfig*>{&config.encoder, &config.decoder}) {
    stack->layers = layers;
    stack->heads = 2;
    stack->ffn_dim = 11;
  }
  if (decoder == DecoderType::rnn) config.decoder.heads = 1;
  return config;
}

inline ModelConfig tiny_transformer(int layers = 1) {
  return tiny_model(EncoderType::transformer, DecoderType::transformer, layers);
}
inline ModelConfig tiny_rnn(int layers = 1) { return tiny_model(EncoderType::rnn, DecoderType::rnn, layers); }

/// The ids below this are special: padding, start and end.
constexpr int first_word = 3;
constexpr int end_token = 2;

inline VocabularyShape tiny_vocabulary(int size = 13) { return {size, size, 1, end_token, {0, 1}}; }

/// Random sentences of these lengths, the end token included.
inline Sequences sentences(std::initializer_list<int> lengths, uint64_t seed = 1, int vocabulary = 13) {
  Random random(seed);
  Sequences all;
  for (const int length : lengths) {
    std::vector<int> sentence(length);
    for (int& token : sentence) token = first_word + static_cast<int>(random.below(vocabulary - first_word));
    sentence.back() = end_token;
    all.add(sentence);
  }
  return all;
}

}  // namespace heed::testing
