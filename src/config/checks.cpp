#include <cmath>

#include "base/error.hpp"
#include "config/config_file.hpp"
#include "config/schema.hpp"

namespace heed {
namespace {

constexpr int max_tap_spacing = 65536;

void check_values(const std::vector<Key>& keys) {
  for (const Key& key : keys) {
    if (!holds_accepted_value(key))
      refuse("{} is {}, and must be {}", key.name, value_as_json(key), accepted_values(key));
  }
}

void check_corpora(std::vector<CorpusConfig>& corpora, std::string_view key) {
  for (size_t i = 0; i < corpora.size(); ++i) {
    CorpusConfig& corpus = corpora[i];
    const std::string name = corpora.size() == 1 ? std::string(key) : fmt::format("{}.{}", key, i);
    check_values(keys_of(corpus, name));
    if (!corpus.file.empty() && !(corpus.source.empty() && corpus.target.empty())) {
      refuse(
          "{0} has `file` beside `source` or `target`: give one file of pairs, or two aligned files. "
          "To pick columns, set {0}.source_column and {0}.target_column",
          name);
    }
    if (corpus.file.empty() && (corpus.source.empty() || corpus.target.empty())) {
      refuse("{0}.{1} is missing: {0} needs both `source` and `target`, or one `file` of pairs", name,
             corpus.source.empty() ? "source" : "target");
    }
  }
}

bool has_subwords(const UnitConfig& units) {
  return !units.model.empty() || units.type == UnitType::bpe || units.type == UnitType::unigram;
}

void check_tokenizer(const TokenizerConfig& tokenizer, Tying tying) {
  if (tokenizer.sampling > 0 && !has_subwords(tokenizer.source.value_or(tokenizer.units)) &&
      !has_subwords(tokenizer.target.value_or(tokenizer.units))) {
    refuse("tokenizer.sampling needs bpe or unigram units: char and word units cut a text in only one way");
  }
  if (tying == Tying::all && !tokenizer.shared()) {
    refuse(
        "model.tie_embeddings is `all`, which needs one vocabulary, but tokenizer.source and tokenizer.target are "
        "separate: use `target` or `none`");
  }
}

void check_heads(std::string_view width_key, int width, std::string_view side, int heads) {
  if (width % heads != 0) {
    refuse("{} ({}) must be divisible by model.{}.heads ({}): the heads share it equally", width_key, width, side,
           heads);
  }
}

void check_token_shift(const StackConfig& stack, std::string_view side, int dim) {
  if (stack.token_shift && dim % 4 != 0) {
    refuse("model.dim ({}) must be divisible by 4 with model.{}.token_shift, which moves quarters of it", dim, side);
  }
}

void check_self_attention(const StackConfig& stack, std::string_view side, bool is_transformer) {
  if (!is_transformer && stack.self_attention.radius > 0) {
    refuse("model.{0}.self_attention.radius restricts self-attention, which only a Transformer {0} has", side);
  }
  if (is_transformer && stack.self_attention.score == "none") {
    refuse(
        "model.{}.self_attention.score cannot be `none`, which is the baseline for model.decoder.attention.score: "
        "a Transformer layer needs its self-attention",
        side);
  }
}

void check_encoder(const EncoderConfig& encoder, int dim) {
  check_self_attention(encoder, "encoder", encoder.type == EncoderType::transformer);
  if (encoder.type == EncoderType::transformer) {
    check_heads("model.dim", dim, "encoder", encoder.heads);
    check_token_shift(encoder, "encoder", dim);
  }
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
  check_self_attention(decoder, "decoder", is_transformer);
  check_heads("model.dim", dim, "decoder", decoder.heads);
  if (is_transformer) check_token_shift(decoder, "decoder", dim);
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

// A key that nothing uses is left alone, so that one --set can change the architecture.
void check_used_widths(const std::vector<Key>& keys, const ModelConfig& model) {
  const auto check_width = [&](std::string_view name, int width, std::string_view side, int heads) {
    if (find_key(keys, name)->use.holds) check_heads(name, width, side, heads);
  };
  check_width("model.encoder.self_attention.dim", model.encoder.self_attention.dim, "encoder", model.encoder.heads);
  check_width("model.decoder.self_attention.dim", model.decoder.self_attention.dim, "decoder", model.decoder.heads);
  check_width("model.decoder.attention.dim", model.decoder.attention.dim, "decoder", model.decoder.heads);
  if (find_key(keys, "model.positions")->use.holds && model.positions == "sinusoidal" && model.dim % 2 != 0) {
    refuse("model.dim ({}) must be even when model.positions is `sinusoidal`: half are sines, half cosines", model.dim);
  }
}

}  // namespace

void check_config(const Config& config) {
  Config copy = config;
  const std::vector<Key> keys = keys_of(copy);
  check_values(keys);
  for (const Key& key : keys) {
    if (const auto* corpora = std::get_if<std::vector<CorpusConfig>*>(&key.field)) check_corpora(**corpora, key.name);
  }
  check_tokenizer(config.tokenizer, config.model.tie_embeddings);
  check_encoder(config.model.encoder, config.model.dim);
  check_decoder(config.model.decoder, config.model.dim);
  check_used_widths(keys, config.model);
}

}  // namespace heed
