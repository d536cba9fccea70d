#include "config/schema.hpp"

#include <algorithm>

#include "nn/names.hpp"

namespace heed {
namespace {

constexpr int max_dim = 16384;
constexpr Range any_seed{0, 0x1p64};
constexpr Range share{0, 1};
constexpr Range below_one{.low = 0, .high = 1, .excludes_high = true};
constexpr Range above_zero(double high) { return {.low = 0, .high = high, .excludes_low = true}; }
constexpr Range count_from(int low) { return {static_cast<double>(low), 1e9}; }

// `names` follow the enumerators, from `first`.
template <typename Enum>
Choice one_of(Enum& field, const std::vector<std::string_view>& names, Enum first = {}) {
  const int base = static_cast<int>(first);
  return {names,
          [&field, names, base] {
            const auto index = static_cast<size_t>(static_cast<int>(field) - base);
            return std::string(index < names.size() ? names[index] : "?");
          },
          [&field, names, base](std::string_view name) {
            field = static_cast<Enum>(base + (std::ranges::find(names, name) - names.begin()));
          }};
}

Choice named(std::string& field, std::vector<std::string_view> names) {
  return {std::move(names), [&field] { return field; }, [&field](std::string_view name) { field = name; }};
}

Choice score(std::string& field) {
  Choice choice{{}, [&field] { return field; }, [&field](std::string_view name) { field = name; }};
  for (const ScoreName& known : score_names()) choice.names.push_back(known.name);
  return choice;
}

bool has_hidden_layer(std::string_view name) {
  return std::ranges::any_of(score_names(),
                             [&](const ScoreName& known) { return known.name == name && known.has_hidden_layer; });
}

// Adds keys under one prefix.
struct Section {
  std::vector<Key>* keys;
  std::string prefix;

  Section operator/(std::string_view child) const { return {keys, prefix + std::string(child) + "."}; }
  void operator()(std::string_view name, Field field, std::string_view description, Use use = {}) const {
    (*this)(name, std::move(field), Range{}, description, use);
  }
  void operator()(std::string_view name, Field field, const Range& range, std::string_view description,
                  Use use = {}) const {
    keys->push_back({prefix + std::string(name), std::move(field), description, range, use});
  }
};

void data_keys(const Section& key, DataConfig& data) {
  key("source_language", &data.languages.source, "A code such as `en`. Picks the side in TMX, JSON Lines and headers.");
  key("target_language", &data.languages.target, "The same for the target.");
  key("train", &data.train, "Required. The pairs to learn from.");
  key("valid", &data.valid, "The pairs to validate on. Absent: held out of `train`.");
  key("test", &data.test, "What `evaluate` and `compare` score.");
  key("max_length", &data.max_length, {1, 65536}, "Training pairs with more pieces on either side are dropped.");
  key("max_length_ratio", &data.max_length_ratio, {1, 65536},
      "So are those where one side has this many times the other's pieces.");
  key("cache", &data.cache, "Where tokenised corpora are kept. Absent: the user's cache folder.");
}

void unit_keys(const Section& key, UnitConfig& units) {
  const Use trained{units.model.empty(), "a tokenizer that heed trains"};
  key("type", one_of(units.type, {"bpe", "unigram", "char", "word"}), "The units that text is cut into.", trained);
  key("size", &units.size, {1, 1e6}, "The most pieces in the vocabulary.", trained);
  key("model", &units.model, "An existing SentencePiece model, used in place of training one.");
}

void tokenizer_keys(const Section& key, TokenizerConfig& tokenizer) {
  unit_keys(key, tokenizer.units);
  key("sampling", &tokenizer.sampling, below_one,
      "Subword sampling while training: BPE's chance of skipping a merge, or unigram's smoothing exponent. 0: off.");
  if (tokenizer.source) unit_keys(key / "source", *tokenizer.source);
  if (tokenizer.target) unit_keys(key / "target", *tokenizer.target);
}

void score_keys(const Section& key, std::string& name, int& dim, std::string_view description, Use use) {
  key("score", score(name), description, use);
  key("dim", &dim, {0, max_dim}, "Width of the score's tanh layer, over all heads. 0: `model.dim`.",
      use.holds ? Use{has_hidden_layer(name), "a score that has a tanh layer"} : use);
}

void stack_keys(const Section& key, StackConfig& stack, Use transformer, Use rnn, Use heads) {
  key("layers", &stack.layers, {1, 256}, "Depth. An RNN's default is 1.");
  key("heads", &stack.heads, {1, 1024}, "Attention heads. An RNN decoder's default is 1.", heads);
  key("ffn_dim", &stack.ffn_dim, {1, 8 * max_dim},
      "Width of the feed-forward layers. The default is twice `model.dim`.", transformer);
  key("activation", named(stack.activation, feed_forward_names()), "Of the feed-forward layers.", transformer);
  key("token_shift", &stack.token_shift,
      "The feed-forward layers read part of their input from the neighbouring tokens.", transformer);
  key("cell", one_of(stack.cell, {"gru", "lstm"}), "The recurrent cell.", rnn);
  const Section self = key / "self_attention";
  score_keys(self, stack.self_attention.score, stack.self_attention.dim, "How a token scores the others; not `none`.",
             transformer);
  self("radius", &stack.self_attention.radius, {0, 65536}, "How many neighbours a token sees on each side. 0: all.",
       transformer);
}

void encoder_keys(const Section& key, EncoderConfig& encoder) {
  const Use transformer{encoder.type == EncoderType::transformer, "a Transformer encoder"};
  const Use rnn{encoder.type == EncoderType::rnn, "an RNN encoder"};
  const Use cnn{encoder.type == EncoderType::cnn, "a CNN encoder"};
  key("type", one_of(encoder.type, {"transformer", "rnn", "cnn"}), "Any encoder works with any decoder.");
  stack_keys(key, encoder, transformer, rnn, transformer);
  key("bidirectional", &encoder.bidirectional, "Read in both directions, each with half of `model.dim`.", rnn);
  key("kernel_width", &encoder.kernel_width, {1, 255}, "Tokens that a convolution spans; odd.", cnn);
  key("dilation", &encoder.dilation, {1, 64}, "Layer i, from 0, spaces its taps dilation^i apart.", cnn);
}

void decoder_keys(const Section& key, DecoderConfig& decoder) {
  const Use transformer{decoder.type == DecoderType::transformer, "a Transformer decoder"};
  const Use rnn{decoder.type == DecoderType::rnn, "an RNN decoder"};
  key("type", one_of(decoder.type, {"transformer", "rnn"}), "Any decoder works with any encoder.");
  stack_keys(key, decoder, transformer, rnn, {});
  key("input_feeding", &decoder.input_feeding, "Feed each step's output to the next step's cell.", rnn);
  key("bridge", &decoder.bridge, "Start from the mean of the encoder's vectors, not from zeros.", rnn);

  CrossAttentionConfig& attention = decoder.attention;
  const Section cross = key / "attention";
  score_keys(cross, attention.score, attention.dim,
             "How the decoder scores the source. An RNN decoder's default is `additive`.", {});
  cross("window", one_of(attention.window, {"global", "monotonic", "predictive"}), "Where attention looks.", rnn);
  cross("half_width", &attention.half_width, {1, 65536}, "Source positions on each side of the window's centre.",
        {attention.window != WindowType::global, "a local window"});
  cross("query", one_of(attention.query, {"current", "previous"}),
        "Attend with this step's state (Luong) or the last step's (Bahdanau).", rnn);
}

void model_keys(const Section& key, ModelConfig& model) {
  const Use not_only_rnns{model.encoder.type != EncoderType::rnn || model.decoder.type != DecoderType::rnn,
                          "a Transformer or CNN part"};
  key("dim", &model.dim, {1, max_dim}, "Width of embeddings and states. With two RNNs the default is 256.");
  key("dropout", &model.dropout, below_one, "The share of values dropped while training.");
  key("word_dropout", &model.word_dropout, below_one,
      "The share of input tokens, on either side, whose embeddings are zeroed while training.");
  key("tie_embeddings", one_of(model.tie_embeddings, {"all", "target", "none"}),
      "Which of the source, target and output tables are one. With separate tokenizers the default is `target`.");
  key("scale_embeddings", &model.scale_embeddings, "Multiply embeddings by sqrt(`dim`).");
  key("positions", named(model.positions, position_names()), "What tells tokens their order.", not_only_rnns);
  key("max_positions", &model.max_positions, {1, 65536}, "Rows of the position table. Later tokens share its last row.",
      {not_only_rnns.holds && model.positions == "learned", "learned positions"});
  key("norm", one_of(model.norm, {"pre", "post"}), "Layer norm before each block, or after its residual sum.",
      not_only_rnns);
  key("norm_epsilon", &model.norm_epsilon, above_zero(1), "Added to the variance in layer norm.", not_only_rnns);
  encoder_keys(key / "encoder", model.encoder);
  decoder_keys(key / "decoder", model.decoder);
}

void optimizer_keys(const Section& key, TrainingConfig& training) {
  const Use muon{training.optimizer == OptimizerType::muon, "Muon"};
  key("optimizer", one_of(training.optimizer, {"adam", "muon"}),
      "Muon updates the layers' matrices, and leaves the rest to Adam.");
  key("learning_rate", &training.learning_rate, {0, 1e38}, "Adam's peak rate.");
  key("muon_rate_scale", &training.muon_rate_scale, above_zero(1e4), "Muon's rate, as a multiple of `learning_rate`.",
      muon);
  key("muon_momentum", &training.muon_momentum, below_one, "Decay of Muon's running mean of gradients.", muon);
  key("beta1", &training.beta1, below_one, "Decay of Adam's running mean of gradients.");
  key("beta2", &training.beta2, below_one, "Decay of Adam's running mean of their squares.");
  key("epsilon", &training.epsilon, above_zero(1), "Added to Adam's denominator.");
  key("weight_decay", &training.weight_decay, {0, 100}, "Decoupled, and on the layers' matrices only.");
  key("embedding_norm", &training.embedding_norm, {0, 1000},
      "The length that each embedding is scaled to after an update. 0: any.");
  key("clip_norm", &training.clip_norm, {0, 1e38}, "Largest norm of the whole gradient. 0: no clipping.");
  key("freeze", &training.freeze, "Parameters whose names start with one of these stay as they are.");
}

void schedule_keys(const Section& key, TrainingConfig& training) {
  key("schedule", one_of(training.schedule, {"linear", "cosine", "inverse_sqrt", "constant"}),
      "How the rate falls after the warm-up.");
  key("warmup_steps", &training.warmup_steps, count_from(0), "Cut to a fifth of the budget, if that is less.");
  key("decay_share", &training.decay_share, share, "The last share of the budget, over which the rate falls to zero.",
      {training.schedule == ScheduleType::linear || training.schedule == ScheduleType::cosine,
       "a linear or cosine schedule"});
  key("average_share", &training.average_share, share,
      "Translate with a running average of the weights over about this share of the steps so far. 0: no average.");
  key("max_steps", &training.max_steps, {0, 1e15}, "The budget is whichever limit comes first. 0: no limit.");
  key("max_epochs", &training.max_epochs, count_from(0), "Passes over the training set. 0: no limit.");
  key("max_minutes", &training.max_minutes, {0, 1e7}, "The whole command but its last validation. 0: no limit.");
}

void training_keys(const Section& key, TrainingConfig& training) {
  key("batch_tokens", &training.batch_tokens, {1, 1e7}, "Target tokens an update, over all threads.");
  key("shard_tokens", &training.shard_tokens, {0, 1e7},
      "The most tokens that a thread takes at once. It bounds memory, and gradients accumulate. 0: fitted to the "
      "model.");
  key("label_smoothing", &training.label_smoothing, below_one, "The probability spread evenly over the vocabulary.");
  key("output_share", &training.output_share, above_zero(1),
      "The loss covers the batch's target pieces and this share of the others, drawn anew at each step.");
  optimizer_keys(key, training);
  schedule_keys(key, training);
  key("validate_every", &training.validate_every, count_from(1), "Steps between validations.");
  key("checkpoint_every", &training.checkpoint_every, count_from(1), "Steps between checkpoints.");
  key("log_every", &training.log_every, count_from(1), "Steps between `train` lines in `metrics.jsonl`.");
  key("keep_checkpoints", &training.keep_checkpoints, count_from(1), "Older ones are deleted.");
  key("metric", one_of(training.metric, {"bleu", "chrf", "loss"}),
      "Picks the best model, and decides on early stopping.");
  key("patience", &training.patience, count_from(0), "Stop after this many validations with no new best. 0: never.");
  key("init_from", &training.init_from, "A model folder whose weights and tokenizer this run starts from.");
}

void decoding_keys(const Section& key, SearchConfig& search) {
  key("beam", &search.beam, {1, 1024}, "Hypotheses kept for each sentence. 1: greedy search.");
  key("length_penalty", &search.length_penalty, {0, 10}, "score = log-probability / length ^ `length_penalty`.");
  key("max_length_ratio", &search.max_length_ratio, {0, 100},
      "An output ends at this many pieces for each source piece, plus `max_length_extra`.");
  key("max_length_extra", &search.max_length_extra, {0, 65536}, "See `max_length_ratio`.");
  key("no_repeat_ngram", &search.no_repeat_ngram, {0, 1024}, "No run of this many pieces comes twice. 0: no blocking.");

  SamplingConfig& sampling = search.sampling;
  const Section draw = key / "sampling";
  const Use enabled{sampling.enabled, "`decoding.sampling.enabled`"};
  draw("enabled", &sampling.enabled, "Draw each token at random in place of searching.");
  draw("temperature", &sampling.temperature, above_zero(1000), "Divides the logits.", enabled);
  draw("top_k", &sampling.top_k, count_from(0), "Draw from the k likeliest tokens only. 0: from all.", enabled);
  draw("top_p", &sampling.top_p, above_zero(1), "Draw from the fewest likeliest tokens that reach this probability.",
       enabled);
  draw("seed", &sampling.seed, any_seed, "The same seed gives the same draws.", enabled);
}

}  // namespace

std::vector<Key> keys_of(Config& config) {
  std::vector<Key> keys;
  const Section key{&keys, ""};
  key("output", &config.output, "Required. The model folder to write.");
  key("seed", &config.seed, any_seed, "Decides the starting weights, the order of the data and dropout.");
  key("trained_length", &config.trained_length, count_from(0),
      "Written by training: the 99th percentile of its source sentences' pieces. `translate` warns of far longer "
      "lines.");
  data_keys(key / "data", config.data);
  tokenizer_keys(key / "tokenizer", config.tokenizer);
  model_keys(key / "model", config.model);
  training_keys(key / "training", config.training);
  decoding_keys(key / "decoding", config.decoding);
  return keys;
}

std::vector<Key> keys_of(CorpusConfig& corpus, const std::string& name) {
  std::vector<Key> keys;
  const Section key{&keys, name + "."};
  const Use aligned{corpus.file.empty(), "two aligned files"};
  const Use paired{!corpus.file.empty(), "`file`"};
  const Choice format{{"auto", "tsv", "csv", "jsonl", "tmx", "po"},
                      [&corpus] { return corpus.format.empty() ? "auto" : corpus.format; },
                      [&corpus](std::string_view chosen) { corpus.format = chosen == "auto" ? "" : chosen; }};
  key("source", &corpus.source, "One sentence a line.", aligned);
  key("target", &corpus.target, "Their translations, line for line.", aligned);
  key("file", &corpus.file, "One file of pairs, in place of those two.");
  key("format", format, "`auto` goes by the file's name.", paired);
  key("source_column", &corpus.source_column,
      "A header or field name, or a column number from 1. Absent: found from the header, else the first.", paired);
  key("target_column", &corpus.target_column, "The same for the target. Absent: from the header, else the second.",
      paired);
  key("encoding", &corpus.encoding, "Such as `windows-1252`. Absent: UTF-8, or what the file itself declares.");
  key("weight", &corpus.weight, above_zero(1e4), "How many times an epoch sees each pair; fractions sample.");
  return keys;
}

void apply_architecture_defaults(Config& config) {
  const auto by_default = [&](const char* key, auto& field, auto value) {
    if (!config.given.contains(key)) field = value;
  };
  ModelConfig& model = config.model;
  const bool rnn_encoder = model.encoder.type == EncoderType::rnn;
  const bool rnn_decoder = model.decoder.type == DecoderType::rnn;
  if (rnn_encoder) by_default("model.encoder.layers", model.encoder.layers, 1);
  if (rnn_decoder) {
    by_default("model.decoder.layers", model.decoder.layers, 1);
    by_default("model.decoder.heads", model.decoder.heads, 1);
    by_default("model.decoder.attention.score", model.decoder.attention.score, "additive");
  }
  if (rnn_encoder && rnn_decoder) by_default("model.dim", model.dim, 256);
  by_default("model.encoder.ffn_dim", model.encoder.ffn_dim, 2 * model.dim);
  by_default("model.decoder.ffn_dim", model.decoder.ffn_dim, 2 * model.dim);
  if (!config.tokenizer.shared()) by_default("model.tie_embeddings", model.tie_embeddings, Tying::target);
}

}  // namespace heed
