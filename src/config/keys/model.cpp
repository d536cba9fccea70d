#include "config/defaults.hpp"
#include "config/keys/section.hpp"
#include "nn/names.hpp"

namespace heed {
namespace {

// The more often the corpus is seen, the more of it could be learnt by heart.
std::optional<double> dropout_for_epochs(const Config& config, const RunFacts& run) {
  const double epochs = expected_epochs(config, run);
  return epochs < 30 ? log_ramp(epochs, 4, 30, 0, 0.1) : log_ramp(epochs, 30, 300, 0.1, 0.3);
}

std::optional<double> word_dropout_for_epochs(const Config& config, const RunFacts& run) {
  if (config.training.optimizer != OptimizerType::muon) return {};
  return log_ramp(expected_epochs(config, run), 10, 30, 0, 0.1);
}

// Rotary positions in the decoder gain nothing more, and cost it the head that aligns words best. Adam keeps the
// textbook's model.
std::optional<std::string_view> positions_for_transformers(const Config& config, const RunFacts& /*run*/) {
  const ModelConfig& model = config.model;
  if (config.training.optimizer != OptimizerType::muon || model.encoder.type != EncoderType::transformer ||
      model.decoder.type != DecoderType::transformer || model.encoder.head_width(model.dim) % 2 != 0) {
    return {};
  }
  return "rotary_encoder";
}

std::optional<double> ffn_dim_for_width(const Config& config, const RunFacts& /*run*/) {
  return default_ffn_dim(config.model.dim);
}

DefaultRule::Number part_of_fitted_size(int ModelSize::*part, bool applies = true) {
  return [=](const Config& config, const RunFacts& run) -> std::optional<double> {
    const std::optional<ModelSize> size = applies ? fitted_size(config, run) : std::nullopt;
    if (!size) return {};
    return (*size).*part;
  };
}

// A stack is an encoder or a decoder. `heads` says when this one has attention heads.
void stack_keys(const Section& key, StackConfig& stack, Use transformer, Use rnn, Use heads) {
  key("layers", &stack.layers, {1, 256}, "The number of layers.", policy::model_size)
      .default_if(rnn.holds, 1, "In an RNN it is 1.")
      .default_by(Stage::size, part_of_fitted_size(&ModelSize::layers, !rnn.holds),
                  "Otherwise, under a time budget, it is that of the fitted size.");
  key("heads", &stack.heads, {1, 1024}, "The number of attention heads.", policy::model_size).only_with(heads);
  key("kv_heads", &stack.kv_heads, {0, 1024},
      "The number of heads of keys and values, each of which serves an equal group of `heads`. 0 means `heads`.",
      policy::architecture.with(Export::any_value))
      .only_with(heads);
  key("head_dim", &stack.head_dim, {0, max_dim}, "The width of each head. 0 means `model.dim` / `heads`.",
      policy::architecture.with(Export::any_value))
      .only_with(heads);
  key("ffn_dim", &stack.ffn_dim, {1, 8 * max_dim}, "The inner width of the feed-forward layers.", policy::model_size)
      .only_with(transformer)
      .default_by(Stage::architecture, ffn_dim_for_width, "It is twice `model.dim`.")
      .default_by(Stage::size, part_of_fitted_size(&ModelSize::ffn_dim), "It follows a fitted width too.");
  key("activation", one_of(stack.activation, feed_forward_names()), "The non-linearity of the feed-forward layers.",
      policy::architecture)
      .only_with(transformer)
      .exportable({"relu", "gelu", "swish", "swiglu", "geglu", "geglu_tanh"});
  key("token_shift", &stack.token_shift,
      "Whether the feed-forward layers read part of their input from the neighbouring tokens.", policy::architecture)
      .only_with(transformer);
  key("cell", one_of(stack.cell, {{"gru", CellType::gru}, {"lstm", CellType::lstm}}), "The kind of recurrent cell.",
      policy::architecture)
      .only_with(rnn);
  self_attention_keys(key / "self_attention", stack.self_attention, transformer);
}

void encoder_keys(const Section& key, EncoderConfig& encoder) {
  using enum EncoderType;
  const Use is_transformer{encoder.type == transformer, "a Transformer encoder"};
  const Use is_rnn{encoder.type == rnn, "an RNN encoder"};
  const Use is_cnn{encoder.type == cnn, "a CNN encoder"};
  key("type", one_of(encoder.type, {{"transformer", transformer}, {"rnn", rnn}, {"cnn", cnn}}),
      "The kind of network that reads the source. Any encoder works with any decoder.", policy::architecture)
      .exportable({"transformer"});
  stack_keys(key, encoder, is_transformer, is_rnn, is_transformer);
  key("bidirectional", &encoder.bidirectional,
      "Whether the source is read in both directions, each with half of `model.dim`.", policy::architecture)
      .only_with(is_rnn);
  key("kernel_width", &encoder.kernel_width, {1, 255}, "How many tokens a convolution reads. It must be odd.",
      policy::architecture)
      .only_with(is_cnn);
  key("dilation", &encoder.dilation, {1, 64}, "Layer i, counted from 0, reads tokens that are `dilation`^i apart.",
      policy::architecture)
      .only_with(is_cnn);
}

void decoder_keys(const Section& key, DecoderConfig& decoder) {
  using enum DecoderType;
  const Use is_transformer{decoder.type == transformer, "a Transformer decoder"};
  const Use is_rnn{decoder.type == rnn, "an RNN decoder"};
  key("type", one_of(decoder.type, {{"transformer", transformer}, {"rnn", rnn}}),
      "The kind of network that writes the translation.", policy::architecture)
      .exportable({"transformer"});
  stack_keys(key, decoder, is_transformer, is_rnn, {});
  key.declared("heads").default_if(is_rnn.holds, 1, "In an RNN it is 1.");
  key("input_feeding", &decoder.input_feeding, "Whether each step's output is fed to the next step's cell.",
      policy::architecture)
      .only_with(is_rnn);
  key("bridge", &decoder.bridge,
      "Whether the first state is computed from the mean of the encoder's vectors. Otherwise it is zero.",
      policy::architecture)
      .only_with(is_rnn);
  cross_attention_keys(key / "attention", decoder.attention, is_rnn);
}

}  // namespace

void model_keys(const Section& key, ModelConfig& model, const TokenizerConfig& tokenizer) {
  const bool only_rnns = model.encoder.type == EncoderType::rnn && model.decoder.type == DecoderType::rnn;
  const Use not_only_rnns{!only_rnns, "a Transformer or CNN part"};
  key("dim", &model.dim, {1, max_dim}, "The width of the embeddings and of each layer's output.", policy::model_size)
      .default_if(only_rnns, 256, "If both sides are RNNs it is 256.")
      .default_by(Stage::size, part_of_fitted_size(&ModelSize::dim),
                  "Under a time budget it is that of the fitted size.");
  key("dropout", &model.dropout, below_one, "The share of values that are set to zero at random while training.",
      policy::noise)
      .default_by(Stage::after_size, dropout_for_epochs,
                  "It rises from 0 at 4 epochs, through 0.1 at 30, to 0.3 at 300.");
  key("word_dropout", &model.word_dropout, below_one,
      "The share of input tokens, on either side, whose embeddings are set to zero while training.", policy::noise)
      .default_by(Stage::after_size, word_dropout_for_epochs, "With Muon it rises from 0 at 10 epochs to 0.1 at 30.");
  key("tie_embeddings",
      one_of(model.tie_embeddings,
             {{"all", Tying::all}, {"target", Tying::target}, {"inputs", Tying::inputs}, {"none", Tying::none}}),
      "Which tables are one and the same: the source's, the target's and the output layer's, only the last two, only "
      "the first two, or none.",
      policy::architecture)
      .default_if(!tokenizer.shared(), "target", "With a tokenizer for each side it is `target`.")
      .exportable({"all", "target", "inputs", "none"});
  key("scale_embeddings", &model.scale_embeddings, "Whether embeddings are multiplied by the square root of `dim`.",
      policy::architecture)
      .exportable({"true", "false"});
  key("scale_outputs", &model.scale_outputs,
      "Whether the decoder's output is divided by the square root of `dim`, as in T5.", policy::architecture)
      .exportable({"true", "false"});
  key("norm_embeddings", &model.norm_embeddings,
      "Whether embeddings are normalised once the positions are added, as in mBART.", policy::architecture)
      .only_with(not_only_rnns)
      .exportable({"true", "false"});
  key("positions", one_of(model.positions, position_names()), "How the model is told the order of the tokens.",
      policy::architecture)
      .only_with(not_only_rnns)
      .default_by(Stage::after_size, positions_for_transformers,
                  "With Muon, two Transformer parts and heads of even width it is `rotary_encoder`, except in "
                  "`heed compare`.")
      .exportable({"sinusoidal", "learned", "none", "rotary", "rotary_encoder", "relative"});
  key("max_positions", &model.max_positions, {1, 65536},
      "The number of rows in the position table. Later tokens share its last row.",
      policy::architecture.with(Export::any_value))
      .only_with({!only_rnns && model.positions == "learned", "learned positions"});
  key("norm", one_of(model.norm, {{"pre", NormPlace::pre}, {"post", NormPlace::post}}),
      "Whether vectors are normalised before each block, or after its residual sum.", policy::architecture)
      .only_with(not_only_rnns)
      .exportable({"pre", "post"});
  key("norm_type", one_of(model.norm_type, norm_names()), "The function that normalises them.", policy::architecture)
      .only_with(not_only_rnns)
      .exportable({"layer", "rms"});
  key("norm_epsilon", &model.norm_epsilon, above_zero(1),
      "This is added to the variance in the norm, so that it never divides by zero.",
      policy::architecture.with(Export::any_value))
      .only_with(not_only_rnns);
  encoder_keys(key / "encoder", model.encoder);
  decoder_keys(key / "decoder", model.decoder);
}

}  // namespace heed
