#include "config/model_checks.hpp"

#include <cmath>

#include "base/error.hpp"
#include "nn/names.hpp"

namespace heed {
namespace {

constexpr int max_tap_spacing = 65536;
constexpr int max_heads_width = 65536;

void check_shared_equally(std::string_view width_key, int width, std::string_view side, int heads) {
  if (width % heads != 0) {
    refuse("{} ({}) must be divisible by model.{}.heads ({}): the heads share it equally", width_key, width, side,
           heads);
  }
}

void check_heads(const StackConfig& stack, std::string_view side, int dim) {
  if (stack.head_dim == 0) check_shared_equally("model.dim", dim, side, stack.heads);
  if (stack.heads * stack.head_dim > max_heads_width) {
    refuse("model.{0}.heads ({1}) times model.{0}.head_dim ({2}) may be at most {3}", side, stack.heads, stack.head_dim,
           max_heads_width);
  }
  if (stack.heads % stack.kv_head_count() != 0) {
    refuse(
        "model.{0}.heads ({1}) must be divisible by model.{0}.kv_heads ({2}): each head of keys serves an equal group",
        side, stack.heads, stack.kv_heads);
  }
}

/// Checks the keys of one attention block, which is model.`side`.`block`.
ScoreTraits check_attention(const AttentionConfig& attention, const StackConfig& stack, std::string_view side,
                            std::string_view block, int dim) {
  const std::string key = fmt::format("model.{}.{}", side, block);
  if (has_hidden_layer(attention.score)) check_shared_equally(key + ".dim", attention.dim, side, stack.heads);
  if (attention.score == "formula" && attention.formula.empty()) {
    refuse(R"key({0}.score is `formula`, and {0}.formula is missing: write one, such as "dot(q, k) / sqrt(d)")key",
           key);
  }
  ScoreTraits traits;
  try {
    traits = score_traits(attention, stack, dim);
  } catch (const InputError& mistake) {
    refuse("{}.formula: {}", key, mistake.what());
  }

  const auto needs_single_weights = [&](bool is_set, std::string_view name, std::string_view plain) {
    if (!is_set || !traits.is_linear) return;
    refuse("{0}.{1} must be {2} with the linear score, which forms no scores or weights for it to act on", key, name,
           plain);
  };
  needs_single_weights(attention.normalizer != "softmax", "normalizer", "left at `softmax`");
  needs_single_weights(attention.temperature != 1, "temperature", "1");
  needs_single_weights(attention.dropout > 0, "dropout", "0");
  return traits;
}

[[noreturn]] void refuse_history(std::string_view side, std::string_view block, const std::string& score) {
  refuse(
      "model.{}.{}.score cannot be `{}`, which reads the weights of the steps before, while a Transformer takes all "
      "steps at once. It serves only the attention over the source, with model.decoder.type set to `rnn`",
      side, block, score);
}

void check_token_shift(const StackConfig& stack, std::string_view side, int dim) {
  if (stack.token_shift && dim % 4 != 0) {
    refuse("model.dim ({}) must be divisible by 4 with model.{}.token_shift, which moves quarters of it", dim, side);
  }
}

void check_transformer(const StackConfig& stack, std::string_view side, const ModelConfig& model) {
  check_heads(stack, side, model.dim);
  check_token_shift(stack, side, model.dim);
  if (stack.self_attention.score == "none") {
    refuse(
        "model.{}.self_attention.score cannot be `none`, which is the baseline for model.decoder.attention.score: "
        "a Transformer layer needs its self-attention",
        side);
  }
  const ScoreTraits traits = check_attention(stack.self_attention, stack, side, "self_attention", model.dim);
  if (traits.has_history) refuse_history(side, "self_attention", stack.self_attention.score);
  if (traits.is_linear && (model.positions == "alibi" || model.positions == "relative")) {
    refuse(
        "model.positions cannot be `{}` while model.{}.self_attention.score is `linear`, which forms no scores to add "
        "to: use `rotary`, `sinusoidal` or `learned`",
        model.positions, side);
  }
  const std::string positions = side == "encoder" ? model.encoder_positions() : model.decoder_positions();
  if (positions == "rotary" && stack.head_width(model.dim) % 2 != 0) {
    refuse(
        "model.{}.head_dim (now {}) must be even when model.positions is `{}`, which turns pairs of numbers. Left out, "
        "it is model.dim / heads",
        side, stack.head_width(model.dim), model.positions);
  }
}

void check_stack(const StackConfig& stack, std::string_view side, bool is_transformer, const ModelConfig& model) {
  if (is_transformer) return check_transformer(stack, side, model);
  if (stack.self_attention.radius > 0) {
    refuse("model.{0}.self_attention.radius restricts self-attention, which only a Transformer {0} has", side);
  }
}

void check_encoder(const EncoderConfig& encoder, int dim) {
  if (encoder.type == EncoderType::rnn && encoder.bidirectional && dim % 2 != 0) {
    refuse("model.dim ({}) must be even with model.encoder.bidirectional: each direction gets half", dim);
  }
  if (encoder.type != EncoderType::cnn) return;
  if (encoder.kernel_width % 2 == 0) {
    refuse("model.encoder.kernel_width ({}) must be odd, so that a token is at its kernel's centre",
           encoder.kernel_width);
  }
  if (std::pow(encoder.dilation, encoder.layers - 1) > max_tap_spacing) {
    refuse("model.encoder.dilation ({}) would space the last of {} layers' taps over {} tokens apart: lower either",
           encoder.dilation, encoder.layers, max_tap_spacing);
  }
}

void check_decoder(const DecoderConfig& decoder, int dim) {
  const bool is_transformer = decoder.type == DecoderType::transformer;
  const bool is_local = decoder.attention.window != WindowType::global;
  check_heads(decoder, "decoder", dim);
  const ScoreTraits traits = check_attention(decoder.attention, decoder, "decoder", "attention", dim);
  if (is_transformer && traits.has_history) refuse_history("decoder", "attention", decoder.attention.score);
  if (is_transformer && is_local) {
    refuse(
        "model.decoder.attention.window can be local only in an RNN decoder, which reads the source one step at a "
        "time: set model.decoder.type to `rnn`, or the window to `global`");
  }
  if (is_transformer && decoder.attention.query == QueryState::previous) {
    refuse(
        "model.decoder.attention.query can be `previous` only in an RNN decoder: a Transformer has no previous state");
  }
  if (is_local && decoder.attention.score == "none") {
    refuse(
        "model.decoder.attention.window must be `global` when the score is `none`: there is no attention to confine");
  }
}

void check_positions(const ModelConfig& model) {
  if (model.encoder.type == EncoderType::rnn && model.decoder.type == DecoderType::rnn) return;
  if (model.positions == "rotary_encoder" && model.encoder.type != EncoderType::transformer) {
    refuse("model.positions can be `rotary_encoder` only with a Transformer encoder: use `sinusoidal`");
  }
  if (model.decoder_positions() == "sinusoidal" && model.dim % 2 != 0) {
    refuse("model.dim ({}) must be even when model.positions is `{}`: half are sines, half cosines", model.dim,
           model.positions);
  }
  const bool in_attention = model.positions == "rotary" || model.positions == "alibi" || model.positions == "relative";
  if (in_attention && model.encoder.type == EncoderType::cnn && model.decoder.type == DecoderType::rnn) {
    refuse(
        "model.positions cannot be `{}`, which acts inside self-attention, and neither a CNN nor an RNN has that: use "
        "`sinusoidal`, `learned` or `none`",
        model.positions);
  }
}

}  // namespace

void check_model(const ModelConfig& model) {
  check_stack(model.encoder, "encoder", model.encoder.type == EncoderType::transformer, model);
  check_encoder(model.encoder, model.dim);
  check_stack(model.decoder, "decoder", model.decoder.type == DecoderType::transformer, model);
  check_decoder(model.decoder, model.dim);
  check_positions(model);
}

}  // namespace heed
