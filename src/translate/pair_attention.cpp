#include "translate/pair_attention.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "text/clean.hpp"
#include "translate/segment_search.hpp"
#include "translate/segments.hpp"

namespace heed {
namespace {

/// Takes labels from the text itself, so that a piece that the model does not know still shows what was written.
std::vector<std::string> labels_as_written(const Tokenizer& tokenizer, const std::string& text) {
  std::vector<std::string> labels;
  for (Piece& piece : tokenizer.encode_pieces(text).pieces) labels.push_back(std::move(piece.label));
  return labels;
}

/// Returns the ids, and sets `text` to as much of it as they cover.
std::vector<int> encode_side(const Tokenizer& tokenizer, std::string& text, std::vector<std::string>& labels,
                             bool& shortened) {
  bool cut = false;
  std::vector<int> ids = encode_at_most(tokenizer, text, longest_attended, cut);
  labels = cut ? piece_labels(tokenizer, ids) : labels_as_written(tokenizer, text);
  if (cut) text = tokenizer.decode(ids);
  shortened |= cut;
  return ids;
}

}  // namespace

PairAttention attend_pair(Searcher& searcher, const Tokenizers& tokenizers, const TextPair& pair, SearchConfig search) {
  PairAttention result{.source = clean_text(pair.source), .target = clean_text(pair.target)};
  const std::vector<int> source =
      encode_side(tokenizers.source(), result.source, result.source_pieces, result.shortened);
  std::vector<int> target;
  if (result.target.empty()) {
    search.sampling.enabled = false;
    const SearchRequest request{.source = source, .target_tag = tokenizers.target().frame().tag_before};
    target = with_tag(tokenizers.target(), searcher.search({&request, 1}, search)[0][0].tokens);
    if (std::ssize(target) > longest_attended) {
      target.erase(target.begin() + longest_attended - 1, target.end() - 1);
      result.shortened = true;
    }
    result.target = tokenizers.target().decode(target);
    result.target_pieces = piece_labels(tokenizers.target(), target);
  } else {
    result.target = tokenizers.target().with_known_spaces(clean_target(pair.target));
    target = encode_side(tokenizers.target(), result.target, result.target_pieces, result.shortened);
  }
  result.maps = searcher.attention(source, target);
  return result;
}

double entropy_in_bits(std::span<const float> weights) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  double bits = 0;
  for (const float weight : weights) {
    if (weight > 0) bits -= weight / total * std::log2(weight / total);
  }
  return bits;
}

std::optional<double> attention_entropy(std::span<const PairAttention> pairs) {
  double bits = 0;
  double rows = 0;
  for (const PairAttention& pair : pairs) {
    for (const AttentionMap& map : pair.maps) {
      if (map.kind != AttentionKind::cross) continue;
      for (size_t first = 0; first < map.weights.size(); first += map.keys, ++rows) {
        bits += entropy_in_bits(std::span(map.weights).subspan(first, map.keys));
      }
    }
  }
  return rows > 0 ? std::optional(bits / rows) : std::nullopt;
}

}  // namespace heed
