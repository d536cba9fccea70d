#include "cli/common_options.hpp"

#include <limits>

#include "base/log.hpp"

namespace heed::cli {

void declare_settings(Options& options, Overrides& overrides, int& threads) {
  options.texts("--set", "KEY=VALUE", overrides, "Change a config key; may be repeated");
  options.integer("--threads", threads, {1, 1024}, "Default: every core");
}

void declare_loading(Options& options, LoadSettings& loading) {
  options.choice("--precision", loading.precision, {{"float32", Precision::float32}, {"int8", Precision::int8}},
                 "Of the weights in matrix products. Default: float32");
  options.paths("--ensemble", "MODEL", loading.ensemble, "More models with the same vocabulary, to use together");
  declare_settings(options, loading.overrides, loading.threads);
}

void declare_encoding(Options& options, std::string& encoding) {
  options.text("--encoding", "NAME", encoding, "Of the input, such as windows-1252 or gbk. Default: UTF-8");
}

void declare_output(Options& options, Path& output, OutputFormat& format) {
  options.path("-o,--output", "FILE", output, "Default: standard output");
  options.choice("--format", format, {{"text", OutputFormat::text}, {"jsonl", OutputFormat::jsonl}}, "Default: text");
}

void SearchOptions::declare(Options& options) {
  options.integer("--beam", beam_, {1, 1000}, "Hypotheses kept for a sentence; 1 is greedy. Default: decoding.beam");
  options.real("--length-penalty", length_penalty_, {0, 10}, "score = log-probability / length ^ X");
  options.integer("--no-repeat-ngram", no_repeat_ngram_, {0, 100}, "No N pieces in a row come twice; 0 allows all");
}

void SearchOptions::declare_sampling(Options& options) {
  options.flag("--sample", sample_, "Draw each piece at random in place of searching").excludes("--beam");
  options.real("--temperature", temperature_, {0.001, 100}, "Below 1 sharpens the draw").needs("--sample");
  options.integer("--top-k", top_k_, {0, 1'000'000}, "Draw from the N likeliest pieces only").needs("--sample");
  options.real("--top-p", top_p_, {0.000001, 1}, "Draw from the likeliest pieces that sum to X").needs("--sample");
  options.integer("--seed", seed_, {0, std::numeric_limits<int64_t>::max()}, "Of the draws").needs("--sample");
}

SearchConfig SearchOptions::applied_to(SearchConfig search, int n_best) const {
  search.beam = beam_.value_or(search.beam);
  search.length_penalty = length_penalty_.value_or(search.length_penalty);
  search.no_repeat_ngram = no_repeat_ngram_.value_or(search.no_repeat_ngram);
  SamplingConfig& sampling = search.sampling;
  sampling.enabled = sample_ || (sampling.enabled && !beam_);
  sampling.temperature = temperature_.value_or(sampling.temperature);
  sampling.top_k = top_k_.value_or(sampling.top_k);
  sampling.top_p = top_p_.value_or(sampling.top_p);
  sampling.seed = seed_.value_or(sampling.seed);
  if (!beam_ && !sampling.enabled && n_best > search.beam) {
    log::info("--n-best widens the beam from {} to {}", search.beam, n_best);
    search.beam = n_best;
  }
  return search;
}

}  // namespace heed::cli
