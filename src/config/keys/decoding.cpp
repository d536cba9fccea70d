#include "config/keys/section.hpp"

namespace heed {
namespace {

void sampling_keys(const Section& key, SamplingConfig& sampling) {
  const Use enabled{sampling.enabled, "`decoding.sampling.enabled`"};
  key("enabled", &sampling.enabled, "Whether each token is drawn at random, in place of a search.", policy::usage);
  key("temperature", &sampling.temperature, above_zero(1000),
      "The logits are divided by this, so a higher value gives more varied output.", policy::usage)
      .only_with(enabled);
  key("top_k", &sampling.top_k, count_from(0), "Only this many of the likeliest tokens can be drawn. 0 allows all.",
      policy::usage)
      .only_with(enabled);
  key("top_p", &sampling.top_p, above_zero(1),
      "Only the fewest likeliest tokens whose probabilities sum to this can be drawn.", policy::usage)
      .only_with(enabled);
  key("seed", &sampling.seed, any_seed, "The same seed gives the same draws.", policy::usage).only_with(enabled);
}

}  // namespace

void decoding_keys(const Section& key, SearchConfig& search) {
  key("beam", &search.beam, {1, 1024},
      "How many partial translations the search keeps for each sentence. 1 is greedy search.", policy::usage);
  key("length_penalty", &search.length_penalty, {0, 10},
      "A translation's score is its log-probability / length ^ `length_penalty`, so a higher value favours longer "
      "ones.",
      policy::usage);
  key("max_length_ratio", &search.max_length_ratio, {0, 100},
      "An output is cut off at this many pieces for each source piece, plus `max_length_extra`.", policy::usage);
  key("max_length_extra", &search.max_length_extra, {0, 65536},
      "The pieces that an output may have beyond what `max_length_ratio` allows.", policy::usage);
  key("no_repeat_ngram", &search.no_repeat_ngram, {0, 1024},
      "No sequence of this many pieces may come twice in an output. 0 allows any repetition.", policy::usage);
  sampling_keys(key / "sampling", search.sampling);
}

void text_keys(const Section& key, TextConfig& text) {
  key("verbatim", &text.verbatim,
      "Whether each line goes to the model as it is, as suits a task that is not translation.", policy::usage);
  key("protect", &text.protect, "Regular expressions for more text that must come through unchanged.", policy::usage);
}

}  // namespace heed
