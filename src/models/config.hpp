#pragma once

#include "nn/config.hpp"
#include "tensor/kinds.hpp"

namespace heed {

enum class EncoderType { transformer, rnn, cnn };
enum class DecoderType { transformer, rnn };
enum class Tying { all, target, none };

/// What encoders and decoders have in common.
struct StackConfig {
  int layers = 4;
  /// Of a Transformer, and of an RNN decoder's attention.
  int heads = 4;

  // Transformer
  int ffn_dim = 256;
  std::string activation = "relu";
  SelfAttentionConfig self_attention;
  /// The feed-forward layers read part of their input from the neighbouring tokens.
  bool token_shift = false;

  // RNN
  CellType cell = CellType::gru;
};

struct EncoderConfig : StackConfig {
  EncoderType type = EncoderType::transformer;

  // RNN
  bool bidirectional = true;

  // CNN
  int kernel_width = 3;
  /// Layer i spaces its taps dilation^i apart.
  int dilation = 1;
};

struct DecoderConfig : StackConfig {
  DecoderType type = DecoderType::transformer;
  CrossAttentionConfig attention;

  // RNN
  bool input_feeding = true;
  /// Start from tanh(W mean(h)), not from zeros.
  bool bridge = true;
};

struct ModelConfig {
  int dim = 128;
  float dropout = 0.1F;
  /// The share of input tokens, on either side, whose embeddings are zeroed.
  float word_dropout = 0;
  Tying tie_embeddings = Tying::all;
  /// Multiply embeddings by sqrt(dim).
  bool scale_embeddings = true;
  std::string positions = "sinusoidal";
  /// Rows of a learned position table. Later tokens share its last row.
  int max_positions = 256;
  NormPlace norm = NormPlace::pre;
  std::string norm_type = "layer";
  float norm_epsilon = 1e-5F;
  EncoderConfig encoder;
  DecoderConfig decoder;
};

}  // namespace heed
