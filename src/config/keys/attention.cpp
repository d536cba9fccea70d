#include <algorithm>
#include <cmath>

#include "config/keys/section.hpp"
#include "nn/names.hpp"

namespace heed {
namespace {

/// Henry et al. (2020) start at log2(L^2 - L), where L is the length of a long sentence.
DefaultRule::Number cosine_gain_for_lengths(bool applies) {
  return [=](const Config& /*config*/, const RunFacts& run) -> std::optional<double> {
    if (!applies) return {};
    const double length = std::max(run.long_sentence, 2);
    return std::round(100 * std::log2(length * length - length)) / 100;
  };
}

// Every attention block has these keys.
void attention_keys(const Section& key, AttentionConfig& attention, Use use) {
  const auto with = [&](bool holds, std::string_view words) { return use.holds ? Use{holds, words} : use; };
  std::vector<std::string_view> scores;
  for (const ScoreName& score : score_names()) scores.push_back(score.name);
  key("score", one_of(attention.score, scores),
      "The function that rates how well a query matches a key. Self-attention cannot have `none`, and only an RNN "
      "decoder can have `coverage` or `location`.",
      policy::architecture)
      .only_with(use)
      .default_if(!attention.formula.empty(), "formula", "If there is a `formula`, it is `formula`.")
      .exportable({"scaled_dot", "dot"});
  key("formula", &attention.formula, "The score, written out, as in `dot(q, k) / sqrt(d) - param(0.1) * abs(i - j)`.",
      policy::architecture)
      .only_with(with(attention.score == "formula", "`score` set to `formula`"))
      .or_number()
      .ignores_spaces = true;
  key("dim", &attention.dim, {0, max_dim},
      "The width of the score's tanh layer, summed over the heads. 0 means the width of all heads.",
      policy::architecture.with(Role::size))
      .only_with(with(has_hidden_layer(attention.score), "a built-in score that has a tanh layer"));
  key("cosine_gain", &attention.cosine_gain, above_zero(1000), "The cosine score's learned factor starts at this.",
      policy::architecture.with(Export::any_value))
      .only_with(with(attention.score == "cosine", "the cosine score"))
      .default_by(Stage::tokenised, cosine_gain_for_lengths(use.holds && attention.score == "cosine"),
                  "It is log2(L^2 - L), where 97.5% of the training sentences have at most L pieces.");
  key("temperature", &attention.temperature, {0.001, 1000},
      "The scores are divided by this. Below 1 it sharpens the weights, and above 1 it flattens them.",
      policy::architecture.with(Export::any_value))
      .only_with(with(attention.score != "none", "a score other than `none`"));
  key("normalizer", one_of(attention.normalizer, normalizer_names()),
      "The function that turns a query's scores into weights.", policy::architecture)
      .only_with(use)
      .exportable({"softmax"});
  key("dropout", &attention.dropout, below_one,
      "The share of the weights that are set to zero at random while training.", policy::noise)
      .only_with(use);
  key("gate", &attention.gate, "Whether what the attention reads is scaled by a learned gate.", policy::architecture)
      .only_with(use);
}

}  // namespace

void self_attention_keys(const Section& key, SelfAttentionConfig& attention, Use transformer) {
  attention_keys(key, attention, transformer);
  key.declared("score").exportable_values.emplace_back("cosine");
  key.declared("gate").exportable({"false", "true"});
  key("radius", &attention.radius, {0, 65536}, "How many neighbours a token sees on each side. With 0 it sees all.",
      policy::architecture)
      .only_with(transformer);
}

void cross_attention_keys(const Section& key, CrossAttentionConfig& attention, Use rnn) {
  using enum WindowType;
  using enum QueryState;
  attention_keys(key, attention, {});
  key.declared("score").default_if(rnn.holds && attention.formula.empty(), "additive",
                                   "Otherwise, in an RNN decoder, it is `additive`.");
  key("window", one_of(attention.window, {{"global", global}, {"monotonic", monotonic}, {"predictive", predictive}}),
      "Where attention looks: at the whole source, or at a local window whose centre advances with each step or is "
      "predicted.",
      policy::architecture)
      .only_with(rnn);
  key("half_width", &attention.half_width, {1, 65536},
      "How many source positions the window has on each side of its centre.", policy::architecture)
      .only_with({attention.window != global, "a local window"});
  key("query", one_of(attention.query, {{"current", current}, {"previous", previous}}),
      "Whether the decoder attends with this step's state (Luong) or with the last step's (Bahdanau).",
      policy::architecture)
      .only_with(rnn);
}

}  // namespace heed
