#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

#include "models/example_layers.hpp"
#include "nn/names.hpp"
#include "support/plain_layers.hpp"
#include "support/tiny_models.hpp"

namespace heed::testing {

struct Variant {
  std::string name;
  ModelConfig config;
  VocabularyShape vocabulary = tiny_vocabulary();
};

/// Has every option of a model, and every registered kind of layer, in at least one variant.
class Variants {
 public:
  Variants() {
    add_example_layers();
    for (const ScoreName& score : score_names()) add_score(std::string(score.name));
    for (const std::string_view name : normalizer_names()) add_normalizer(std::string(name));
    for (const std::string_view name : position_names()) add_positions(std::string(name));
    for (const std::string_view name : norm_names()) add_norm(std::string(name));
    for (const std::string_view name : feed_forward_names()) {
      ModelConfig& config = add("feed_forward_" + std::string(name), tiny_transformer());
      config.encoder.activation = config.decoder.activation = name;
    }
    add_temperatures();
    add_gates();
    add_pairings();
    add_windows();
    add_recurrences();
    add_stacks();
    add_embeddings();
  }

  std::vector<Variant> all;

 private:
  ModelConfig& add(const std::string& name, const ModelConfig& config) {
    return all.emplace_back(Variant{name, config}).config;
  }

  /// Two heads share each head of keys, and are wider together than the model.
  static ModelConfig with_shared_keys(ModelConfig config) {
    for (StackConfig* stack : std::initializer_list<StackConfig*>{&config.encoder, &config.decoder}) {
      stack->heads = 4;
      stack->kv_heads = 2;
      stack->head_dim = 4;
    }
    return config;
  }

  static void set_everywhere(ModelConfig& config, const AttentionConfig& attention) {
    config.encoder.self_attention = config.decoder.self_attention = {attention};
    config.decoder.attention = {attention};
  }

  void add_score(const std::string& score) {
    const auto with = [&](int dim) {
      return AttentionConfig{.score = score, .dim = dim, .formula = plain::usual_formula};
    };
    add("rnn_" + score, tiny_rnn()).decoder.attention = {with(0)};
    DecoderConfig& heads = add("rnn_heads_" + score, tiny_rnn()).decoder;
    heads.heads = 2;
    heads.attention = {with(6)};
    add("rnn_shared_keys_in_a_window_" + score, with_shared_keys(tiny_rnn())).decoder.attention = {
        with(0), WindowType::predictive, 2};
    if (score_traits(with(0), {}, 8).has_history) return;

    ModelConfig& self = add("self_" + score, tiny_transformer());
    self.encoder.self_attention = self.decoder.self_attention = {with(6)};
    add("cross_" + score, tiny_transformer()).decoder.attention = {with(10)};
    ModelConfig& shared = add("shared_keys_rotary_" + score, with_shared_keys(tiny_transformer()));
    shared.positions = "rotary";
    set_everywhere(shared, with(0));
  }

  void add_temperatures() {
    for (const std::string score : {"scaled_dot", "multiway"}) {
      for (const std::string positions : {"sinusoidal", "alibi"}) {
        ModelConfig& config = add(fmt::format("temperature_{}_{}", score, positions), tiny_transformer());
        config.positions = positions;
        set_everywhere(config, {.score = score, .temperature = 0.7F});
      }
    }
  }

  void add_normalizer(const std::string& name) {
    ModelConfig& all_three = add("normalizer_" + name, tiny_transformer());
    all_three.encoder.self_attention.normalizer = all_three.decoder.self_attention.normalizer = name;
    all_three.decoder.attention.normalizer = name;
    add("rnn_normalizer_" + name, tiny_rnn()).decoder.attention.normalizer = name;
    add("multiway_normalizer_" + name, tiny_rnn()).decoder.attention = {{"multiway", 0, name}};
  }

  void add_positions(const std::string& name) {
    add("positions_" + name, tiny_transformer(2)).positions = name;
    add("shared_keys_positions_" + name, with_shared_keys(tiny_transformer())).positions = name;
    ModelConfig& restricted = add("restricted_additive_positions_" + name, tiny_transformer());
    restricted.positions = name;
    restricted.encoder.self_attention = restricted.decoder.self_attention = {{"additive"}, 2};
  }

  void add_norm(const std::string& name) {
    add("pre_norm_" + name, tiny_transformer()).norm_type = name;
    ModelConfig& post = add("post_norm_" + name, tiny_transformer());
    post.norm_type = name;
    post.norm = NormPlace::post;
  }

  void add_gates() {
    ModelConfig& gated = add("gates", tiny_transformer());
    gated.encoder.self_attention.gate = gated.decoder.self_attention.gate = gated.decoder.attention.gate = true;
    add("rnn_gate", tiny_rnn()).decoder.attention.gate = true;
    DecoderConfig& narrow = add("rnn_gate_on_one_narrow_head", tiny_rnn()).decoder;
    narrow.head_dim = 5;
    narrow.attention.gate = true;
  }

  void add_pairings() {
    for (const auto& [name, encoder] : {std::pair<std::string, EncoderType>{"transformer", EncoderType::transformer},
                                        {"rnn", EncoderType::rnn},
                                        {"cnn", EncoderType::cnn}}) {
      add(name + "_to_transformer", tiny_model(encoder, DecoderType::transformer, 2));
      add(name + "_to_rnn", tiny_model(encoder, DecoderType::rnn, 2));
    }
  }

  void add_windows() {
    add("monotonic", tiny_rnn()).decoder.attention = {{"dot", 0}, WindowType::monotonic, 1};
    add("predictive", tiny_rnn()).decoder.attention = {{"dot", 0}, WindowType::predictive, 1};
    DecoderConfig& heads = add("predictive_heads_bahdanau", tiny_rnn()).decoder;
    heads.heads = 2;
    heads.attention = {{"multiway", 0}, WindowType::predictive, 2, QueryState::previous};
    for (const std::string score : {"scaled_dot", "additive", "linear", "formula"}) {
      ModelConfig& restricted = add("restricted_" + score, tiny_transformer(2));
      restricted.encoder.self_attention = {{.score = score, .formula = plain::usual_formula}, 1};
      restricted.decoder.self_attention = {{.score = score, .formula = plain::usual_formula}, 2};
    }
  }

  void add_recurrences() {
    ModelConfig& lstm = add("lstm", tiny_rnn(2));
    lstm.encoder.cell = lstm.decoder.cell = CellType::lstm;
    add("bahdanau", tiny_rnn(2)).decoder.attention = {{"additive"}, WindowType::global, 10, QueryState::previous};
    for (const QueryState query : {QueryState::current, QueryState::previous}) {
      ModelConfig& bare = add(query == QueryState::current ? "bare_gru" : "bare_lstm_bahdanau", tiny_rnn());
      if (query == QueryState::previous) bare.encoder.cell = bare.decoder.cell = CellType::lstm;
      bare.decoder.attention.query = query;
      bare.encoder.bidirectional = bare.decoder.input_feeding = bare.decoder.bridge = false;
    }
  }

  void add_stacks() {
    ModelConfig& post = add("post_norm", tiny_transformer(2));
    post.norm = NormPlace::post;
    post.norm_epsilon = 0.1F;
    for (const NormPlace norm : {NormPlace::pre, NormPlace::post}) {
      ModelConfig& shifted = add(norm == NormPlace::pre ? "token_shift" : "token_shift_post_norm", tiny_transformer(2));
      shifted.norm = norm;
      shifted.encoder.token_shift = shifted.decoder.token_shift = true;
    }
    ModelConfig& unlike = add("unlike_sides", tiny_transformer());
    static_cast<StackConfig&>(unlike.encoder) = {.layers = 2, .heads = 4, .ffn_dim = 5, .activation = "gelu"};
    static_cast<StackConfig&>(unlike.decoder) = {.layers = 1, .heads = 1, .ffn_dim = 17, .activation = "swish"};
    add("cnn_dilated", tiny_model(EncoderType::cnn, DecoderType::rnn, 3)).encoder.dilation = 2;
    ModelConfig& wide = add("cnn_wide_post_norm", tiny_model(EncoderType::cnn, DecoderType::transformer));
    wide.encoder.kernel_width = 5;
    wide.norm = NormPlace::post;
  }

  void add_embeddings() {
    for (const EncoderType encoder : {EncoderType::transformer, EncoderType::cnn}) {
      const std::string side = encoder == EncoderType::cnn ? "cnn_" : "";
      const ModelConfig base = tiny_model(encoder, DecoderType::transformer);
      add(side + "no_positions", base).positions = "none";
      ModelConfig& learned = add(side + "learned_positions_past_the_table", base);
      learned.positions = "learned";
      learned.max_positions = 4;
    }
    add("target_tied", tiny_transformer()).tie_embeddings = Tying::target;
    all.back().vocabulary.source_size = 17;
    add("inputs_tied", tiny_transformer()).tie_embeddings = Tying::inputs;
    add("scaled_outputs", tiny_transformer()).scale_outputs = true;
    add("normed_embeddings", tiny_transformer()).norm_embeddings = true;
    add("untied", tiny_rnn()).tie_embeddings = Tying::none;
    all.back().vocabulary.target_size = 17;
    add("unscaled_from_a_zero_start", tiny_transformer()).scale_embeddings = false;
    all.back().vocabulary.start = VocabularyShape::zero_start;
  }
};

}  // namespace heed::testing
