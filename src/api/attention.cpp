#include "api/attention.hpp"

#include <array>

#include "base/error.hpp"
#include "report/attention_files.hpp"

namespace heed::v1 {
namespace {

AttentionKind kind_called(const std::string& name) {
  for (const AttentionKind kind : {AttentionKind::cross, AttentionKind::encoder, AttentionKind::decoder}) {
    if (name == kind_name(kind)) return kind;
  }
  refuse("kind must be cross, encoder or decoder, not \"{}\"", name);
}

/// The caller may have changed the maps, so their sizes are checked.
AttentionMap inner_map(const LayerAttention& map, const SentenceAttention& pair) {
  const AttentionKind kind = kind_called(map.kind);
  const int64_t queries = std::ssize(kind == AttentionKind::encoder ? pair.source_pieces : pair.target_pieces);
  const int64_t keys = std::ssize(kind == AttentionKind::decoder ? pair.target_pieces : pair.source_pieces);
  const int64_t rows = map.heads * queries;
  if (map.layer < 1 || map.queries != queries || map.keys != keys || map.weights.empty() ||
      std::ssize(map.weights) != rows * keys || (!map.mixture.empty() && std::ssize(map.mixture) != rows * 4)) {
    refuse("the {} map of layer {} does not fit its pieces, which need [heads, {}, {}]", map.kind, map.layer, queries,
           keys);
  }
  return {kind, map.layer - 1, map.heads, map.queries, map.keys, map.weights, map.mixture};
}

}  // namespace

SentenceAttention outer_attention(PairAttention pair) {
  SentenceAttention outer{pair.source, pair.target, pair.source_pieces, pair.target_pieces, {}, pair.shortened};
  for (AttentionMap& map : pair.maps) {
    outer.maps.push_back({kind_name(map.kind), map.layer + 1, map.heads, map.queries, map.keys, std::move(map.weights),
                          std::move(map.mixture)});
  }
  return outer;
}

std::string attention_svg(const SentenceAttention& attention, const AttentionView& view) {
  if (view.head.value_or(1) < 1) refuse("heads count from 1, so there is no head {}", view.head.value_or(1));
  std::array pairs{PairAttention{attention.source, attention.target, attention.source_pieces, attention.target_pieces}};
  for (const LayerAttention& map : attention.maps) pairs[0].maps.push_back(inner_map(map, attention));
  AttentionChoice choice{.layer = view.layer, .head = view.head, .mean_of_heads = view.mean_of_heads};
  if (!view.kind.empty()) choice.kind = kind_called(view.kind);
  keep_chosen(pairs, choice);
  return attention_figure(pairs, choice);
}

}  // namespace heed::v1
