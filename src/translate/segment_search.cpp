#include "translate/segment_search.hpp"

#include <algorithm>

#include "text/clean.hpp"

namespace heed {
namespace {

SearchRequest to_search(const PartRequest& request) { return {request.part.ids, request.prefix, request.key}; }

}  // namespace

void PartSearch::run(std::span<PartRequest> requests, std::span<const int> indices,
                     std::span<TranslatedPart> results) const {
  std::vector<SearchRequest> batch;
  for (const int index : indices) batch.push_back(to_search(requests[index]));
  // Different pieces may spell the same text, so an n-best list is drawn from the whole beam.
  const bool whole_beam = options_.n_best > 1 && !options_.search.sampling.enabled;
  const auto found = searcher_.search(batch, options_.search, whole_beam ? options_.search.beam : options_.n_best);

  for (size_t row = 0; row < indices.size(); ++row) {
    PartRequest& request = requests[indices[row]];
    std::vector<Translation> alternatives = to_text(request.part, found[row], options_.n_best);
    if (alternatives.empty()) alternatives.push_back(find_visible(request));
    results[indices[row]] = {request.part.first_word, std::move(alternatives)};
  }
}

std::vector<Translation> PartSearch::to_text(const Part& part, std::span<const Hypothesis> hypotheses,
                                             size_t most) const {
  std::vector<Translation> translations;
  for (const Hypothesis& hypothesis : hypotheses) {
    if (translations.size() == most) break;
    Translation translation{.text = tokenizers_.target().decode(hypothesis.tokens), .score = hypothesis.score};
    const bool repeated = !options_.search.sampling.enabled &&
                          std::ranges::find(translations, translation.text, &Translation::text) != translations.end();
    if (repeated || is_blank(translation.text)) continue;
    add_details(part, hypothesis, translation);
    translations.push_back(std::move(translation));
  }
  return translations;
}

void PartSearch::add_details(const Part& part, const Hypothesis& hypothesis, Translation& translation) const {
  if (options_.token_scores) {
    translation.tokens = piece_labels(tokenizers_.target(), hypothesis.tokens);
    translation.token_scores.assign(hypothesis.log_probabilities.begin(), hypothesis.log_probabilities.end());
  }
  if (options_.alignments) {
    translation.alignment =
        align_words(searcher_.attention(part.ids, hypothesis.tokens), tokenizers_.source().encode_pieces(part.text),
                    tokenizers_.target().decode_pieces(hypothesis.tokens));
  }
}

// A barely trained model may pick only spaces or halves of characters. The first try is what an n-best list would
// start with; the second forbids repeats.
Translation PartSearch::find_visible(PartRequest& request) const {
  const SearchRequest alone = to_search(request);
  SearchConfig search = options_.search;
  search.sampling.enabled = false;
  for (const int no_repeat_ngram : {search.no_repeat_ngram, 1}) {
    search.no_repeat_ngram = no_repeat_ngram;
    std::vector<Translation> found = to_text(request.part, searcher_.search({&alone, 1}, search, search.beam)[0], 1);
    if (!found.empty()) return std::move(found[0]);
    constexpr int wide_beam = 16;
    search.beam = std::max(search.beam, wide_beam);
  }
  request.copied = true;
  return {.text = request.part.text};
}

std::vector<std::string> piece_labels(const Tokenizer& tokenizer, std::span<const int> ids) {
  std::vector<std::string> labels;
  for (Piece& piece : tokenizer.decode_pieces(ids).pieces) labels.push_back(std::move(piece.label));
  return labels;
}

}  // namespace heed
