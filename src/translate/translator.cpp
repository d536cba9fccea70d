#include "translate/translator.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/error.hpp"
#include "base/random.hpp"
#include "models/shape.hpp"
#include "text/clean.hpp"
#include "translate/segment_search.hpp"

namespace heed {
namespace {

using Models = std::vector<std::shared_ptr<const InferenceModel>>;

/// A decoding step has this many rows: enough for its products to run at full speed, and few enough to stay cached.
constexpr int hypotheses_a_batch = 256;
/// Each row may have this many source pieces, on average. Longer sentences make smaller batches, which bounds memory.
constexpr int pieces_a_sentence = 48;
constexpr BatchLimits scoring_batch{.sentences = 128, .pieces = 2048};

BatchLimits search_batch(const DecodeOptions& options) {
  const int rows = options.search.sampling.enabled ? options.n_best : options.search.beam;
  const int sentences = options.batch_size > 0 ? options.batch_size : std::max(hypotheses_a_batch / rows, 1);
  return {sentences, sentences * pieces_a_sentence};
}

LengthLimits length_limits(const Config& config, const Models& models) {
  LengthLimits limits{.trained = config.trained_length};
  limits.longest = std::max(limits.longest, config.data.max_length + 1);
  for (const auto& model : models) {
    const ModelConfig& shape = model->config();
    const bool recurrent = shape.encoder.type == EncoderType::rnn && shape.decoder.type == DecoderType::rnn;
    if (shape.positions != "learned" || recurrent) continue;
    if (limits.positions == 0 || shape.max_positions < limits.positions) limits.positions = shape.max_positions;
  }
  return limits;
}

std::vector<const InferenceModel*> pointers_to(const Models& models) {
  std::vector<const InferenceModel*> pointers;
  for (const auto& model : models) pointers.push_back(model.get());
  return pointers;
}

std::string not_finite_warning(const ModelConfig& model, std::string_view outcome) {
  const std::string suspicion = formula_suspicion(model);
  return fmt::format("the model's numbers are not finite here{}{}{}", outcome, suspicion.empty() ? "" : "; ",
                     suspicion);
}

std::vector<int> encode_prefix(const Tokenizer& tokenizer, const SourceLine& line, int longest) {
  if (line.prefix.empty()) return {};
  const std::string text = clean_text(line.prefix);
  bool too_long = false;
  encode_at_most(tokenizer, text, longest, too_long);
  if (too_long) refuse("the prefix for line {} is longer than {} pieces", line.number, longest);
  return tokenizer.encode_prefix(text);
}

}  // namespace

TextTranslator::TextTranslator(Config config, Tokenizers tokenizers, Models models, int threads)
    : config_(std::move(config)),
      tokenizers_(std::move(tokenizers)),
      models_(std::move(models)),
      threads_(threads),
      cutter_(tokenizers_.source(), config_.data.languages.source, length_limits(config_, models_)),
      workers_(pointers_to(models_), threads) {}

void TextTranslator::check(const DecodeOptions& options) const {
  if (options.n_best < 1 || options.search.beam < 1) refuse("--n-best and --beam must be at least 1");
  if (options.n_best > options.search.beam && !options.search.sampling.enabled) {
    refuse("--n-best {} is more than the beam of {} can give; raise --beam", options.n_best, options.search.beam);
  }
  if (options.alignments && config_.model.decoder.attention.score == "none") {
    refuse("--alignments come from attention, and this model has none (its attention.score is \"none\")");
  }
}

std::vector<TranslatedLine> TextTranslator::translate(std::span<const SourceLine> lines, const DecodeOptions& options,
                                                      const ProgressCallback& on_progress) const {
  check(options);
  const std::scoped_lock lock(turn_);
  std::vector<CutLine> cuts(lines.size());
  std::vector<std::vector<int>> prefixes(lines.size());
  workers_.for_each(lines.size(), [&](size_t line) {
    cuts[line] = cutter_.cut(lines[line].text, options.split_sentences);
    prefixes[line] = encode_prefix(tokenizers_.target(), lines[line], cutter_.limits().longest);
  });

  std::vector<SegmentRequest> requests;
  std::vector<int> lengths;
  for (size_t line = 0; line < lines.size(); ++line) {
    uint64_t key = lines[line].number;
    for (Segment& segment : cuts[line].segments) {
      lengths.push_back(static_cast<int>(segment.ids.size()));
      requests.push_back({.segment = std::move(segment), .prefix = std::exchange(prefixes[line], {}), .key = key});
      key = mix(key, 1);
    }
  }

  std::vector<TranslatedSegment> segments(requests.size());
  const auto search = [&](Searcher& searcher, std::span<const int> indices) {
    SegmentSearch(searcher, tokenizers_, options).run(requests, indices, segments);
  };
  workers_.for_each_batch(lengths, search_batch(options), search, on_progress);

  std::vector<TranslatedLine> results(lines.size());
  size_t first = 0;
  for (size_t line = 0; line < lines.size(); ++line) {
    const size_t count = cuts[line].segments.size();
    TranslatedLine& result = results[line];
    result = {join_segments(std::span(segments).subspan(first, count)), std::move(cuts[line].warning)};
    if (!options.search.sampling.enabled) keep_distinct(result.alternatives);
    const std::span own = std::span(requests).subspan(first, count);
    if (std::ranges::any_of(own, &SegmentRequest::broken)) {
      result.warning = not_finite_warning(config_.model, ", so the source was copied");
    } else if (std::ranges::any_of(own, &SegmentRequest::copied)) {
      result.warning +=
          fmt::format("{}the model gave no visible text, so the source was copied", result.warning.empty() ? "" : "; ");
    }
    first += count;
  }
  return results;
}

std::vector<ScoredPair> TextTranslator::score(std::span<const TextPair> pairs,
                                              const ProgressCallback& on_progress) const {
  const std::scoped_lock lock(turn_);
  const LengthLimits& limits = cutter_.limits();
  std::vector<ScoredPair> results(pairs.size());
  std::vector<std::vector<int>> sources(pairs.size());
  std::vector<std::vector<int>> targets(pairs.size());
  std::vector<int> lengths(pairs.size());
  workers_.for_each(pairs.size(), [&](size_t pair) {
    bool shortened = false;
    sources[pair] = encode_at_most(tokenizers_.source(), clean_text(pairs[pair].source), limits.longest, shortened);
    targets[pair] = encode_at_most(tokenizers_.target(), clean_text(pairs[pair].target), limits.longest, shortened);
    lengths[pair] = static_cast<int>(std::max(sources[pair].size(), targets[pair].size()));
    results[pair].tokens = piece_labels(tokenizers_.target(), targets[pair]);
    if (shortened) {
      results[pair].warning = fmt::format("too long, so only each side's first {} pieces were scored", limits.longest);
    } else if (limits.positions > 0 && lengths[pair] > limits.positions) {
      results[pair].warning = positions_warning(lengths[pair], limits);
    }
  });

  const auto score_batch = [&](Searcher& searcher, std::span<const int> indices) {
    Batch batch;
    for (const int pair : indices) {
      batch.source.add(sources[pair]);
      batch.target.add(targets[pair]);
    }
    const std::vector<float> scores = searcher.score(batch);
    for (size_t row = 0; row < indices.size(); ++row) {
      ScoredPair& result = results[indices[row]];
      result.token_scores.assign(scores.begin() + batch.target.offsets[row],
                                 scores.begin() + batch.target.offsets[row + 1]);
      result.log_probability = std::accumulate(result.token_scores.begin(), result.token_scores.end(), 0.0);
      if (!std::isfinite(result.log_probability)) result.warning = not_finite_warning(config_.model, "");
    }
  };
  workers_.for_each_batch(lengths, scoring_batch, score_batch, on_progress);
  return results;
}

std::vector<PairAttention> TextTranslator::attend(std::span<const TextPair> pairs, const SearchConfig& search) const {
  const std::scoped_lock lock(turn_);
  std::vector<PairAttention> results(pairs.size());
  const auto attend_batch = [&](Searcher& searcher, std::span<const int> indices) {
    for (const int pair : indices) results[pair] = attend_pair(searcher, tokenizers_, pairs[pair], search);
  };
  workers_.for_each_batch(std::vector<int>(pairs.size(), 1), {.sentences = 8, .pieces = 8}, attend_batch, {});
  return results;
}

}  // namespace heed
