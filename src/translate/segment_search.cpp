#include "translate/segment_search.hpp"

#include <algorithm>

#include "text/clean.hpp"

namespace heed {
namespace {

SearchRequest to_search(const SegmentRequest& request) {
  return {request.segment.ids, request.prefix, request.key, request.tokenizers->target().frame().tag_before};
}

}  // namespace

void SegmentSearch::run(std::span<SegmentRequest> requests, std::span<const int> indices,
                        std::span<TranslatedSegment> results) const {
  std::vector<SearchRequest> batch;
  for (const int index : indices) batch.push_back(to_search(requests[index]));
  // Different pieces may spell the same text, so an n-best list is drawn from the whole beam.
  const bool whole_beam = options_.n_best > 1 && !options_.search.sampling.enabled;
  const auto found = searcher_.search(batch, options_.search, whole_beam ? options_.search.beam : options_.n_best);

  for (size_t row = 0; row < indices.size(); ++row) {
    SegmentRequest& request = requests[indices[row]];
    // A ban on repeats can also leave a search with no token to take.
    request.broken = options_.search.no_repeat_ngram == 0 &&
                     std::ranges::count(found[row][0].log_probabilities, TokenHypothesis::hopeless) > 0;
    std::vector<Alternative> alternatives = request.broken ? std::vector{Alternative{.text = request.segment.text}}
                                                           : to_text(request, found[row], options_.n_best);
    if (alternatives.empty()) alternatives.push_back(find_visible(request));
    results[indices[row]] = {request.segment.first_word, std::move(alternatives)};
  }
}

std::vector<Alternative> SegmentSearch::to_text(const SegmentRequest& request,
                                                std::span<const TokenHypothesis> hypotheses, size_t most) const {
  std::vector<Alternative> translations;
  for (const TokenHypothesis& hypothesis : hypotheses) {
    if (translations.size() == most) break;
    Alternative translation{.text = tokenizers_.target().decode(hypothesis.tokens), .score = hypothesis.score};
    const bool repeated = !options_.search.sampling.enabled &&
                          std::ranges::find(translations, translation.text, &Alternative::text) != translations.end();
    if (repeated || is_blank(translation.text)) continue;
    add_details(request, hypothesis, translation);
    translations.push_back(std::move(translation));
  }
  return translations;
}

void SegmentSearch::add_details(const SegmentRequest& request, const TokenHypothesis& hypothesis,
                                Alternative& translation) const {
  if (options_.token_scores) {
    translation.tokens = piece_labels(tokenizers_.target(), hypothesis.tokens);
    translation.token_scores.assign(hypothesis.log_probabilities.begin(), hypothesis.log_probabilities.end());
  }
  if (options_.alignments) {
    const std::vector<int> target = with_tag(request.tokenizers->target(), hypothesis.tokens);
    translation.alignment = align_words(searcher_.attention(request.segment.ids, target),
                                        request.tokenizers->source().encode_pieces(request.segment.text),
                                        tokenizers_.target().decode_pieces(target));
  }
}

// A barely trained model may pick only spaces or halves of characters. The first try is what an n-best list would
// start with; the second forbids repeats.
Alternative SegmentSearch::find_visible(SegmentRequest& request) const {
  const SearchRequest alone = to_search(request);
  SearchConfig search = options_.search;
  search.sampling.enabled = false;
  for (const int no_repeat_ngram : {search.no_repeat_ngram, 1}) {
    search.no_repeat_ngram = no_repeat_ngram;
    std::vector<Alternative> found = to_text(request, searcher_.search({&alone, 1}, search, search.beam)[0], 1);
    if (!found.empty()) return std::move(found[0]);
    constexpr int wide_beam = 16;
    search.beam = std::max(search.beam, wide_beam);
  }
  request.copied = true;
  return {.text = request.segment.text};
}

std::vector<int> with_tag(const Tokenizer& target, std::vector<int> found) {
  if (const std::optional<int> tag = target.frame().tag_before) found.insert(found.begin(), *tag);
  return found;
}

std::vector<std::string> piece_labels(const Tokenizer& tokenizer, std::span<const int> ids) {
  std::vector<std::string> labels;
  for (Piece& piece : tokenizer.decode_pieces(ids).pieces) labels.push_back(std::move(piece.label));
  return labels;
}

}  // namespace heed
