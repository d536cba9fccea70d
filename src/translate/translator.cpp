#include "translate/translator.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "base/error.hpp"
#include "models/shape.hpp"
#include "text/clean.hpp"
#include "text/unicode.hpp"
#include "translate/line_job.hpp"

namespace heed {
namespace {

using Models = std::vector<std::shared_ptr<const InferenceModel>>;

/// A decoding step has this many rows: enough for its products to run at full speed, and few enough to stay cached.
constexpr int hypotheses_a_batch = 256;
/// Each row may have this many source pieces, on average. Longer sentences make smaller batches, which bounds memory.
constexpr int pieces_a_sentence = 48;
constexpr BatchLimits scoring_batch{.sentences = 128, .pieces = 2048};
/// A card wants batches this many times as large.
constexpr int card_factor = 16;

/// Returns how many source pieces a batch may have, if the threads' caches of keys and values are to stay small.
int pieces_for_caches(const Models& models, int threads) {
  const Device& device = models[0]->device();
  const double room = device.is_card() ? device.card_bytes() / 16 : std::max(176.0 / threads, 64.0) * (1 << 20);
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
  if (row_bytes <= base_row_bytes && !device.is_card()) return std::numeric_limits<int>::max();
  return static_cast<int>(std::min(room / (rows_a_piece * row_bytes), 1e9));
}

BatchLimits search_batch(const DecodeOptions& options, int most_pieces, bool on_card) {
  if (options.batch_size > 0) return {options.batch_size, options.batch_size * pieces_a_sentence};
  const int rows = options.search.sampling.enabled ? options.n_best : options.search.beam;
  const int sentences = std::max(hypotheses_a_batch * (on_card ? card_factor : 1) / rows, 1);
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

}  // namespace

TextTranslator::TextTranslator(Config config, Tokenizers tokenizers, Models models, int threads, const AidFiles& aids)
    : config_(std::move(config)),
      tokenizers_(std::move(tokenizers)),
      models_(std::move(models)),
      threads_(threads),
      routes_(tokenizers_, config_.data, length_limits(config_, models_)),
      span_finder_(config_.text.protect),
      workers_(pointers_to(models_), threads) {
  if (config_.text.verbatim && (!aids.glossary.empty() || !config_.text.protect.empty())) {
    refuse("--verbatim gives each line to the model as it is, so it cannot go with --glossary or --protect");
  }
  if (aids.glossary.empty() && aids.memory.empty()) return;
  const Languages& languages = routes_({}).languages;
  if (!aids.glossary.empty()) glossary_ = std::make_shared<Glossary>(AidFile{aids.glossary, aids.encoding}, languages);
  if (!aids.memory.empty()) memory_ = std::make_shared<Memory>(AidFile{aids.memory, aids.encoding}, languages);
}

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
  if (glossary_ && options.search.sampling.enabled) refuse("--glossary needs a search, so it cannot go with --sample");
  if (options.alignments && config_.model.decoder.attention.score == "none") {
    refuse("--alignments come from attention, and this model has none (its attention.score is \"none\")");
  }
}

std::vector<TranslatedLine> TextTranslator::translate(std::span<const SourceLine> lines, const DecodeOptions& options,
                                                      const ProgressCallback& on_progress) const {
  check(options);
  const std::scoped_lock lock(turn_);
  std::vector<std::optional<LineJob>> jobs(lines.size());
  workers_.for_each(lines.size(), [&](size_t index) {
    // A tag at the start of a line holds for each of its sentences.
    const SourceLine& line = lines[index];
    const std::string_view tag = line.has_codes ? "" : routes_.line_tag(trim(line.text));
    const Route& route = routes_(line.languages, tag);
    // A model without letters does not translate language, and a line of digits is just what it expects.
    const bool is_verbatim = !line.has_codes && (config_.text.verbatim || !route.has_letters);
    LineRules rules{&route, is_verbatim ? nullptr : &span_finder_};
    rules.trained_sentences = config_.trained_sentences;
    if ((glossary_ || memory_) && tag.empty() && route.languages.target == routes_({}).languages.target) {
      rules.glossary = glossary_.get();
      rules.memory = memory_.get();
    }
    jobs[index].emplace(line, tag.empty() ? 0 : tag.data() + tag.size() - line.text.data(), rules, options);
  });

  for (bool is_first = true;; is_first = false) {
    std::vector<SegmentRequest*> requests;
    for (std::optional<LineJob>& job : jobs) {
      for (SegmentRequest& request : job->requests()) {
        if (!request.is_done) requests.push_back(&request);
      }
    }
    if (requests.empty()) break;
    search(
        requests, options, is_first || !on_progress ? on_progress : [&](double) { on_progress(1); });
    workers_.for_each(jobs.size(), [&](size_t index) { jobs[index]->review(); });
  }

  const std::string failure = not_finite_warning(config_.model, ", so the source was copied");
  std::vector<TranslatedLine> results(lines.size());
  workers_.for_each(jobs.size(), [&](size_t index) { results[index] = jobs[index]->finish(failure); });
  return results;
}

void TextTranslator::search(std::span<SegmentRequest* const> requests, const DecodeOptions& options,
                            const ProgressCallback& on_progress) const {
  std::vector<int> lengths;
  std::vector<bool> is_constrained;
  for (const SegmentRequest* request : requests) {
    lengths.push_back(static_cast<int>(request->segment.ids.size()));
    is_constrained.push_back(!request->segment.constraints.empty());
  }
  const auto search_batch_of = [&](Searcher& searcher, std::span<const int> indices) {
    std::vector<SegmentRequest*> batch;
    for (const int index : indices) batch.push_back(requests[index]);
    SegmentSearch(searcher, options).run(batch);
  };
  workers_.for_each_batch(lengths,
                          search_batch(options, pieces_for_caches(models_, threads_), models_[0]->device().is_card()),
                          search_batch_of, on_progress, is_constrained);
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
    targets[pair] =
        encode_at_most(directed.target(), directed.target().with_known_spaces(clean_target(pairs[pair].target)),
                       limits.longest, shortened);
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

void TextTranslator::each_pair(std::span<const TextPair> pairs,
                               const std::function<void(Searcher&, const Tokenizers&, size_t)>& job) const {
  const std::scoped_lock lock(turn_);
  const auto do_batch = [&](Searcher& searcher, std::span<const int> indices) {
    for (const int pair : indices) {
      const Route& route = routes_(pairs[pair].languages, tokenizers_.source().leading_tag(trim(pairs[pair].source)));
      job(searcher, route.tokenizers, pair);
    }
  };
  workers_.for_each_batch(std::vector<int>(pairs.size(), 1), {.sentences = 8, .pieces = 8}, do_batch, {});
}

std::vector<PairAttention> TextTranslator::attend(std::span<const TextPair> pairs, const SearchConfig& search) const {
  std::vector<PairAttention> results(pairs.size());
  each_pair(pairs, [&](Searcher& searcher, const Tokenizers& tokenizers, size_t pair) {
    results[pair] = attend_pair(searcher, tokenizers, pairs[pair], search);
  });
  return results;
}

void TextTranslator::attend_words(std::span<const TextPair> pairs,
                                  const std::function<void(size_t, const WordAttention&)>& visit) const {
  each_pair(pairs, [&](Searcher& searcher, const Tokenizers& tokenizers, size_t pair) {
    if (const auto attention = heed::attend_words(searcher, tokenizers, pairs[pair])) visit(pair, *attention);
  });
}

}  // namespace heed
