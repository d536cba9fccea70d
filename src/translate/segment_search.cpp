#include "translate/segment_search.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "search/rules.hpp"
#include "text/clean.hpp"
#include "text/unicode.hpp"
#include "translate/output_checks.hpp"
#include "translate/restoring.hpp"

namespace heed {
namespace {

/// Puts the prefix as it was typed in the place of what its ids spell.
void show_prefix(const SegmentRequest& request, size_t frame_size, Segmented& target) {
  const size_t count = frame_size + request.prefix_ids.size();
  const size_t end = request.prefix_ids.empty() ? 0 : target.pieces[count - 1].end;
  const std::string typed = request.prefix + (request.prefix_ids.empty() ? " " : "");
  target.text.replace(0, end, typed);
  for (size_t index = 0; index < target.pieces.size(); ++index) {
    for (size_t* place : {&target.pieces[index].begin, &target.pieces[index].end}) {
      *place = index < count ? std::min(*place, typed.size()) : *place - end + typed.size();
    }
  }
}

/// A term that opens the sentence gets its capital.
void capitalise_term(const Segment& segment, const std::string& language, std::string& text) {
  if (!is_capital(first_character(segment.text))) return;
  for (const std::vector<std::string>& translations : segment.terms) {
    const auto opens = [&](const std::string& term) { return text.starts_with(term) && lowercase(term) == term; };
    if (std::ranges::any_of(translations, opens)) text = capitalised(text, language);
  }
}

}  // namespace

bool SegmentRequest::begin_with(std::string_view text) {
  std::string typed(text);
  // What the prefix has of the source's own must not come twice.
  size_t done = 0;
  for (Held& held : segment.held) {
    const size_t at = typed.find(held.text, done);
    if (at == std::string::npos) continue;
    if (held.kind == SpanKind::unnumbered) held.kind = SpanKind::word;
    done = at + (held.stand_in.empty() ? held.text : held.stand_in).size();
    held.stand_in.empty() ? held.text.clear() : void(typed.replace(at, held.text.size(), held.stand_in));
  }
  const Tokenizer& target = route->tokenizers.target();
  prefix = clean_text(typed);
  bool too_long = false;
  encode_at_most(target, prefix, route->cutter.limits().longest, too_long);
  if (!too_long) prefix_ids = target.encode_prefix(prefix);
  return !too_long;
}

SearchRequest SegmentRequest::to_search() const {
  const Tokenizer& target = route->tokenizers.target();
  return {segment.ids, prefix_ids, key, target.frame().tag_before, segment.constraints, target.vocabulary().pieces()};
}

void SegmentSearch::run(std::span<SegmentRequest* const> requests) const {
  std::vector<SearchRequest> batch;
  for (const SegmentRequest* request : requests) batch.push_back(request->to_search());
  // Different pieces may spell the same text, so an n-best list is drawn from the whole beam.
  const bool whole_beam = options_.n_best > 1 && !options_.search.sampling.enabled;
  const auto found = searcher_.search(batch, options_.search, whole_beam ? options_.search.beam : options_.n_best);

  for (size_t row = 0; row < requests.size(); ++row) {
    SegmentRequest& request = *requests[row];
    request.is_done = true;
    ++request.tries;
    request.alternatives.clear();
    request.warnings.clear();
    // A ban on repeats can also leave a search with no token to take.
    request.broken = options_.search.no_repeat_ngram == 0 &&
                     std::ranges::count(found[row][0].log_probabilities, TokenHypothesis::hopeless) > 0;
    if (request.broken) continue;
    take(request, found[row], options_.n_best);
    if (request.alternatives.empty()) find_visible(request);
    request.needs_review = !request.alternatives.empty();
  }
}

void SegmentSearch::take(SegmentRequest& request, std::span<const TokenHypothesis> hypotheses, size_t most) const {
  const Tokenizers& tokenizers = request.route->tokenizers;
  const std::string& language = request.route->languages.target;
  const Segment& segment = request.segment;
  std::vector<Alternative>& translations = request.alternatives;
  for (const TokenHypothesis& hypothesis : hypotheses) {
    if (translations.size() == most) break;
    const std::vector<int> ids = with_tag(tokenizers.target(), hypothesis.tokens);
    Segmented target = tokenizers.target().decode_pieces(ids);
    if (is_blank(target.text)) continue;
    const bool shows_prefix = !request.prefix.empty() && !request.is_verbatim;
    shows_prefix ? show_prefix(request, ids.size() - hypothesis.tokens.size(), target)
                 : capitalise_term(segment, language, target.text);
    const auto aligned = [&] {
      // In Chinese one piece may span several words, and attention could not tell which of them a tag encloses.
      Segmented source = tokenizers.source().encode_pieces(segment.text);
      for (const Held& held : segment.held) tokenizers.source().cut_at(held.place, source);
      return align(searcher_.attention(source.ids(), ids), source, target);
    };
    Restored restored = restore(segment, {target.text, shows_prefix ? request.prefix.size() : 0, aligned}, language,
                                options_.alignments);
    if (!options_.search.sampling.enabled && std::ranges::count(translations, restored.text, &Alternative::text) > 0)
      continue;
    if (translations.empty()) {
      request.draft = target.text;
      if (restored.was_reordered)
        request.warnings.emplace_back(
            "the model moved placeholders that must keep their order, so they may be in each other's places");
      if (options_.checks_output && !request.is_verbatim) check(request, hypothesis);
    }
    Alternative& translation =
        translations.emplace_back(Alternative{.text = std::move(restored.text), .score = hypothesis.score});
    if (options_.alignments) translation.links = std::move(restored.links);
    if (!options_.token_scores) continue;
    translation.tokens = piece_labels(tokenizers.target(), hypothesis.tokens);
    translation.token_scores.assign(hypothesis.log_probabilities.begin(), hypothesis.log_probabilities.end());
  }
}

void SegmentSearch::check(SegmentRequest& request, const TokenHypothesis& best) const {
  std::vector<std::string>& warnings = request.warnings;
  if (std::ssize(best.tokens) >= longest_output(request.to_search(), options_.search)) {
    warnings.emplace_back(
        "the translation was cut off at the length that decoding.max_length_ratio and max_length_extra allow");
  }
  if (best.was_late)
    warnings.emplace_back("the model found no place for a term or a placeholder, so it comes at the end");
  const int frame_size = request.route->tokenizers.source().frame_size();
  for (std::string& warning : output_warnings(request.segment, frame_size, request.draft, best.tokens))
    warnings.push_back(std::move(warning));
  const DigitChanges digits = compare_digits(request.segment, request.draft);
  if (!digits.lost.empty()) {
    warnings.emplace_back("the digits differ: the translation lacks a number of its source");
  } else if (!digits.added.empty() && request.prefix.find(digits.added) == std::string::npos) {
    warnings.push_back(fmt::format("the digits differ: the source lacks \"{}\"", digits.added));
  }
}

// A barely trained model may pick only spaces or halves of characters. The first try is what an n-best list would
// start with; the second forbids repeats.
void SegmentSearch::find_visible(SegmentRequest& request) const {
  const SearchRequest alone = request.to_search();
  SearchConfig search = options_.search;
  search.sampling.enabled = false;
  for (const int no_repeat_ngram : {search.no_repeat_ngram, 1}) {
    search.no_repeat_ngram = no_repeat_ngram;
    take(request, searcher_.search({&alone, 1}, search, search.beam)[0], 1);
    if (!request.alternatives.empty()) return;
    constexpr int wide_beam = 16;
    search.beam = std::max(search.beam, wide_beam);
  }
  request.warnings.emplace_back("the model gave no visible text, so the source was copied");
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
