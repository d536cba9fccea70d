#pragma once

#include <string>

// The settings of a model. docs/config.md describes each field, under the key of the same name.
namespace heed {

enum class EncoderType { transformer, rnn, cnn };
enum class DecoderType { transformer, rnn };
enum class CellType { gru, lstm };
enum class NormPlace { pre, post };
enum class Tying { all, target, none, inputs };
enum class WindowType { global, monotonic, predictive };
/// An RNN decoder attends with this step's state (Luong) or with the last step's (Bahdanau).
enum class QueryState { current, previous };

inline constexpr int default_model_dim = 128;
constexpr int default_ffn_dim(int dim) { return 2 * dim; }

/// Every attention layer is built from these.
struct AttentionConfig {
  std::string score = "scaled_dot";
  /// This is the width of the score's tanh layer, over all heads. 0 stands for the width of all heads.
  int dim = 0;
  std::string normalizer = "softmax";
  bool gate = false;
  std::string formula;
  float temperature = 1;
  float dropout = 0;
  /// The cosine score's learned factor starts at this.
  float cosine_gain = 10;
};

struct SelfAttentionConfig : AttentionConfig {
  /// A token sees this many neighbours on each side. With 0 it sees all.
  int radius = 0;
};

/// These say how a decoder reads the source.
struct CrossAttentionConfig : AttentionConfig {
  WindowType window = WindowType::global;
  int half_width = 10;
  QueryState query = QueryState::current;
};

/// A stack is an encoder or a decoder.
struct StackConfig {
  int layers = 4;
  /// These are the heads of a Transformer, or of an RNN decoder's attention.
  int heads = 4;

  // Only a Transformer reads these.
  int ffn_dim = default_ffn_dim(default_model_dim);
  std::string activation = "relu";
  SelfAttentionConfig self_attention;
  /// The feed-forward layers read part of their input from the neighbouring tokens.
  bool token_shift = false;

  // Only an RNN reads this.
  CellType cell = CellType::gru;

  // With 0, each head has keys and values of its own, and the heads share the model's width.
  int kv_heads = 0;
  int head_dim = 0;

  int kv_head_count() const { return kv_heads > 0 ? kv_heads : heads; }
  int head_width(int model_dim) const { return head_dim > 0 ? head_dim : model_dim / heads; }
};

struct EncoderConfig : StackConfig {
  EncoderType type = EncoderType::transformer;

  // Only an RNN reads this.
  bool bidirectional = true;

  // Only a CNN reads these. Layer i spaces its taps dilation^i apart.
  int kernel_width = 3;
  int dilation = 1;
};

struct DecoderConfig : StackConfig {
  DecoderType type = DecoderType::transformer;
  CrossAttentionConfig attention;

  // Only an RNN reads these. With a bridge it starts from tanh(W mean(h)), and otherwise from zeros.
  bool input_feeding = true;
  bool bridge = true;

  /// An RNN's one head of the model's width reads the encoder's vectors as they are.
  bool projects_attention() const { return type == DecoderType::transformer || heads > 1 || head_dim > 0; }
};

struct ModelConfig {
  int dim = default_model_dim;
  float dropout = 0.1F;
  /// This share of the input tokens, on either side, has its embeddings zeroed while training.
  float word_dropout = 0;
  Tying tie_embeddings = Tying::all;
  /// Embeddings are multiplied by sqrt(dim).
  bool scale_embeddings = true;
  std::string positions = "sinusoidal";
  /// A learned table of positions has this many rows. Later tokens share its last row.
  int max_positions = 256;
  NormPlace norm = NormPlace::pre;
  std::string norm_type = "layer";
  float norm_epsilon = 1e-5F;
  EncoderConfig encoder;
  DecoderConfig decoder;
  /// The decoder's output is divided by sqrt(dim), as in T5.
  bool scale_outputs = false;
  /// A stack's input has a norm of its own, as in mBART.
  bool norm_embeddings = false;

  /// Returns the name of a stack's position scheme. `rotary_encoder` is the one choice that gives the two stacks
  /// different schemes.
  std::string encoder_positions() const { return positions == "rotary_encoder" ? "rotary" : positions; }
  std::string decoder_positions() const { return positions == "rotary_encoder" ? "sinusoidal" : positions; }
  bool shares_input_table() const { return tie_embeddings == Tying::all || tie_embeddings == Tying::inputs; }
  bool has_output_table() const { return tie_embeddings == Tying::none || tie_embeddings == Tying::inputs; }
};

/// A layer of a stack is built from this. It sees every setting, so a new key needs no way of its own to reach it. The
/// references hold only while the layer's constructor runs.
struct LayerConfig {
  const ModelConfig& model;
  const StackConfig& stack;
  /// A decoder's tokens see only the tokens before them.
  bool causal;
};

}  // namespace heed
