#include <algorithm>
#include <cmath>

#include "config/keys/section.hpp"

namespace heed {
namespace {

// This goes by the corpus alone, so that all models of one corpus share a vocabulary and can form an ensemble.
std::optional<double> vocabulary_for_corpus(const Config& config, const RunFacts& run) {
  const UnitConfig& units = config.tokenizer.units;
  const bool learns_subwords = units.model.empty() && (units.type == UnitType::bpe || units.type == UnitType::unigram);
  if (!config.tokenizer.shared() || !learns_subwords) return {};
  const double subwords = std::min(300 * std::pow(tokens_an_epoch(config, run.corpus), 0.25), 32'000.0);
  return 1000 * std::ceil((static_cast<double>(run.corpus.alphabet) + subwords) / 1000);
}

void unit_keys(const Section& key, UnitConfig& units) {
  using enum UnitType;
  const Use trained{units.model.empty(), "a tokenizer that heed trains"};
  key("type", one_of(units.type, {{"bpe", bpe}, {"unigram", unigram}, {"char", character}, {"word", word}}),
      "The kind of piece that text is cut into. `bpe` and `unigram` are two ways to learn subwords.", policy::units)
      .only_with(trained)
      .exportable({"bpe", "unigram", "char", "word"});
  key("size", &units.size, {1, 1e6}, "The most pieces that the vocabulary may have.",
      policy::units.with(Export::any_value))
      .only_with(trained)
      .default_by(Stage::before_size, vocabulary_for_corpus,
                  "For subwords that both sides share, it is the number of distinct characters plus 300 times the "
                  "fourth root of the corpus's target tokens (but at most 32,000), rounded up to a thousand.");
  key("model", &units.model, "An existing SentencePiece model, which is used in place of training one.",
      policy::path_of(policy::units).with(Export::no_effect));
}

}  // namespace

void tokenizer_keys(const Section& key, TokenizerConfig& tokenizer) {
  unit_keys(key, tokenizer.units);
  key("sampling", &tokenizer.sampling, below_one,
      "Above 0, training cuts each word in varying ways. For `bpe` this is the chance of skipping a merge, and for "
      "`unigram` it is the smoothing exponent.",
      policy::noise.with(FineTune::own));
  key("split_digits", &tokenizer.split_digits,
      "Whether a tokenizer that heed trains gives each digit a piece of its own, so that any number can be copied.",
      policy::units.with(Export::no_effect))
      .default_by(
          Stage::before_size, [](const Config&, const RunFacts&) { return std::optional(1.0); },
          "It is on for a new run.");
  if (tokenizer.source) unit_keys(key / "source", *tokenizer.source);
  if (tokenizer.target) unit_keys(key / "target", *tokenizer.target);
}

}  // namespace heed
