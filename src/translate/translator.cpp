#include "translate/translator.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "base/error.hpp"
#include "base/random.hpp"
#include "models/shape.hpp"
#include "text/clean.hpp"
#include "text/unicode.hpp"
#include "translate/segment_search.hpp"

namespace heed {
namespace {

using Models = std::vector<std::shared_ptr<const InferenceModel>>;

/// A decoding step has this many rows: enough for its products to run at full speed, and few enough to stay cached.
constexpr int hypotheses_a_batch = 256;
/// Each row may have this many source pieces, on average. Longer sentences make smaller batches, which bounds memory.
constexpr int pieces_a_sentence = 48;
constexpr BatchLimits scoring_batch{.sentences = 128, .pieces = 2048};

/// Returns how many source pieces a batch may have, if the threads' caches of keys and values are to stay small.
int pieces_for_caches(const Models& models, int threads) {
  const double room = std::max(176.0 / threads, 64.0) * (1 << 20);
  // A source piece has one row in each layer's caches, and the beam's hypotheses about three more.
  constexpr double rows_a_piece = 4;
  double row_bytes = 0;
  for (const auto& model : models) {
    const DecoderConfig& decoder = model->config().decoder;
    row_bytes +=
        2.0 * sizeof(float) * decoder.layers * decoder.kv_head_count() * decoder.head_width(model->config().dim);
  }
  // Up to the size of Transformer-base, smaller batches would cost more time than their memory is worth.
  constexpr double base_row_bytes = 24 << 10;
  if (row_bytes <= base_row_bytes) return std::numeric_limits<int>::max();
  return static_cast<int>(room / (rows_a_piece * row_bytes));
}

BatchLimits search_batch(const DecodeOptions& options, int most_pieces) {
  if (options.batch_size > 0) return {options.batch_size, options.batch_size * pieces_a_sentence};
  const int rows = options.search.sampling.enabled ? options.n_best : options.search.beam;
  const int sentences = std::max(hypotheses_a_batch / rows, 1);
  return {sentences, std::min(sentences * pieces_a_sentence, most_pieces)};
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
      routes_(tokenizers_, config_.data, length_limits(config_, models_)),
      workers_(pointers_to(models_), threads) {}

bool TextTranslator::is_multilingual() const {
  const LanguageMarks& marks = tokenizers_.parts().languages;
  return !marks.tags.empty() || (!marks.empty() && config_.data.source_prefix.empty());
}

std::vector<Languages> TextTranslator::language_pairs() const {
  const Languages own{language_tag(config_.data.languages.source), language_tag(config_.data.languages.target)};
  return is_multilingual() ? tokenizers_.parts().languages.pairs(own.source) : std::vector{own};
}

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
  std::vector<const Route*> routes(lines.size());
  workers_.for_each(lines.size(), [&](size_t line) {
    // A tag at the start of a line holds for each of its sentences.
    const std::string_view text = trim(lines[line].text);
    const std::string_view tag = tokenizers_.source().leading_tag(text);
    const Route& route = *(routes[line] = &routes_(lines[line].languages, tag));
    CutLine& cut = cuts[line] = route.cutter.cut(text.substr(tag.size()), options.split_sentences);
    for (Segment& segment : cut.segments) segment.first_word += text.substr(tag.size()).starts_with(' ') ? 1 : 0;
    if (route.lacks_tag && !cut.segments.empty() && cut.warning.empty()) {
      cut.warning = "the model was not told which of its languages to write; give --target-language, or a tag that it knows";
    }
    prefixes[line] = encode_prefix(tokenizers_.target(), lines[line], routes_.limits().longest);
  });

  std::vector<SegmentRequest> requests;
  std::vector<int> lengths;
  for (size_t line = 0; line < lines.size(); ++line) {
    uint64_t key = lines[line].number;
    for (Segment& segment : cuts[line].segments) {
      lengths.push_back(static_cast<int>(segment.ids.size()));
      requests.push_back({.segment = std::move(segment),
                          .tokenizers = &routes[line]->tokenizers,
                          .prefix = std::exchange(prefixes[line], {}),
                          .key = key});
      key = mix(key, 1);
    }
  }

  std::vector<TranslatedSegment> segments(requests.size());
  const auto search = [&](Searcher& searcher, std::span<const int> indices) {
    SegmentSearch(searcher, tokenizers_, options).run(requests, indices, segments);
  };
  workers_.for_each_batch(lengths, search_batch(options, pieces_for_caches(models_, threads_)), search, on_progress);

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
  const LengthLimits& limits = routes_.limits();
  std::vector<ScoredPair> results(pairs.size());
  std::vector<std::vector<int>> sources(pairs.size());
  std::vector<std::vector<int>> targets(pairs.size());
  std::vector<int> lengths(pairs.size());
  workers_.for_each(pairs.size(), [&](size_t pair) {
    bool shortened = false;
    const std::string source = clean_text(pairs[pair].source);
    const Tokenizers& directed = routes_(pairs[pair].languages, tokenizers_.source().leading_tag(source)).tokenizers;
    sources[pair] = encode_at_most(directed.source(), source, limits.longest, shortened);
    targets[pair] = encode_at_most(directed.target(), clean_text(pairs[pair].target), limits.longest, shortened);
    lengths[pair] = static_cast<int>(std::max(sources[pair].size(), targets[pair].size()));
    results[pair].tokens =
        piece_labels(tokenizers_.target(), std::span(targets[pair]).subspan(directed.target().frame_size()));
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
      // A language's tag is given, and so has no score.
      const auto end = scores.begin() + batch.target.offsets[row + 1];
      result.token_scores.assign(end - std::ssize(result.tokens), end);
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
    for (const int pair : indices) {
      const Route& route = routes_(pairs[pair].languages, tokenizers_.source().leading_tag(trim(pairs[pair].source)));
      results[pair] = attend_pair(searcher, route.tokenizers, pairs[pair], search);
    }
  };
  workers_.for_each_batch(std::vector<int>(pairs.size(), 1), {.sentences = 8, .pieces = 8}, attend_batch, {});
  return results;
}

}  // namespace heed
