#include "translate/alignment.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "text/unicode.hpp"

namespace heed {
namespace {

/// This is [T, S].
using Weights = std::vector<float>;

void normalise_rows(Weights& weights, size_t sources) {
  for (auto row = weights.begin(); row != weights.end(); row += static_cast<ptrdiff_t>(sources)) {
    const std::span own(row, sources);
    const float sum = std::accumulate(own.begin(), own.end(), 0.0F);
    for (float& weight : own) weight = sum > 0 ? weight / sum : 1 / static_cast<float>(sources);
  }
}

/// Attention that has nothing to look at rests on a few pieces, such as the full stop. Dividing each column by its sum
/// takes it off them.
void balance(Weights& weights, size_t sources) {
  constexpr float unaligned_share = 0.3F;
  normalise_rows(weights, sources);
  for (int round = 0; round < 3; ++round) {
    std::vector<float> sums(sources, unaligned_share);
    for (size_t row = 0; row < weights.size(); row += sources) {
      for (size_t source = 0; source < sources; ++source) sums[source] += weights[row + source];
    }
    for (size_t row = 0; row < weights.size(); row += sources) {
      for (size_t source = 0; source < sources; ++source) weights[row + source] /= sums[source];
    }
    normalise_rows(weights, sources);
  }
}

/// Gives a head's weights at the step that writes a piece, or with a delay of 1 at the step that reads it.
Weights head_weights(const AttentionMap& map, int head, std::span<const int> queries, std::span<const int> keys,
                     int delay) {
  Weights weights;
  weights.reserve(queries.size() * keys.size());
  for (const int query : queries) {
    for (const int key : keys) weights.push_back(map.weight(head, query + delay, key));
  }
  return weights;
}

std::vector<Weights> cross_heads(std::span<const AttentionMap> maps, std::span<const int> queries,
                                 std::span<const int> keys, int delay) {
  std::vector<Weights> heads;
  for (const AttentionMap& map : maps) {
    for (int head = 0; head < map.heads && map.kind == AttentionKind::cross; ++head)
      heads.push_back(head_weights(map, head, queries, keys, delay));
  }
  return heads;
}

/// Returns the sum of some heads, each weighted by the fourth power of its agreement with the estimate.
Weights agreeing(std::span<const Weights> heads, const Weights& estimate) {
  Weights sum(estimate.size(), 1e-12F);
  for (const Weights& head : heads) {
    const float share = std::pow(std::transform_reduce(head.begin(), head.end(), estimate.begin(), 0.0F), 4.0F);
    for (size_t at = 0; at < sum.size(); ++at) sum[at] += share * head[at];
  }
  return sum;
}

/// Some heads look at a piece's source when they write it, and others when they read it (Chen et al. 2020). The two
/// kinds must agree, and so their sums are multiplied. Many models have no head of the second kind, and at that step
/// look only at the next piece's source. The first kind therefore makes the first estimate alone, and always has a
/// small say in the second's place.
Weights consensus(std::span<const Weights> writing, std::span<const Weights> reading, size_t sources) {
  constexpr float say_in_reading = 0.05F;
  Weights estimate(writing[0].size());
  for (const Weights& head : writing) std::ranges::transform(estimate, head, estimate.begin(), std::plus());
  for (float& weight : estimate) weight = weight * weight + 1e-12F;
  balance(estimate, sources);
  for (int round = 0; round < 3; ++round) {
    const Weights written = agreeing(writing, estimate);
    const Weights read = agreeing(reading, estimate);
    for (size_t at = 0; at < estimate.size(); ++at)
      estimate[at] = written[at] * (read[at] + say_in_reading * written[at]);
    balance(estimate, sources);
  }
  return estimate;
}

/// Without attention, the best guess is that the order stays.
Weights diagonal(size_t targets, size_t sources) {
  Weights weights(targets * sources);
  for (size_t target = 0; target < targets; ++target)
    weights[target * sources + (2 * target + 1) * sources / (2 * targets)] = 1;
  return weights;
}

std::vector<int> pieces_of_text(const Segmented& segmented) {
  std::vector<int> indices;
  for (int index = 0; index < std::ssize(segmented.pieces); ++index) {
    const Piece& piece = segmented.pieces[index];
    if (piece.word >= 0 && piece.begin < segmented.text.size()) indices.push_back(index);
  }
  return indices;
}

/// Tells whether a piece is a mark such as a full stop.
bool is_mark(const Segmented& segmented, int index) {
  const Piece& piece = segmented.pieces[index];
  const std::string_view text = Stretch{piece.begin, piece.end}.of(segmented.text);
  return !text.empty() && !has_letters(text) && !is_digit(last_character(text));
}

/// weigh(queries, keys) is given the pieces that are text.
template <typename Weigh>
Alignment align_with(const Segmented& source, const Segmented& target, const Weigh& weigh) {
  const std::vector<int> keys = pieces_of_text(source);
  const std::vector<int> queries = pieces_of_text(target);
  Alignment alignment;
  if (keys.empty()) return alignment;
  for (const int key : keys) alignment.source_places.push_back(source.pieces[key].begin);
  for (const int query : queries)
    alignment.target_pieces.push_back({target.pieces[query].begin, target.pieces[query].end});
  alignment.weights = weigh(queries, keys);
  return alignment;
}

}  // namespace

std::vector<float> Alignment::weights_of(Stretch target) const {
  const size_t sources = source_places.size();
  Weights sum(sources);
  for (size_t piece = 0; piece < target_pieces.size(); ++piece) {
    const Stretch own = target_pieces[piece];
    if (!target.holds(own.begin) && !own.holds(target.begin)) continue;
    for (size_t source = 0; source < sources; ++source) sum[source] += weights[piece * sources + source];
  }
  normalise_rows(sum, sources);
  return sum;
}

Alignment align(std::span<const AttentionMap> maps, const Segmented& source, const Segmented& target) {
  return align_with(source, target, [&](std::span<const int> queries, std::span<const int> keys) {
    // A lone layer is busy with the next piece when it reads one.
    const bool has_layers = std::ranges::count(maps, AttentionKind::cross, &AttentionMap::kind) > 1;
    const std::vector<Weights> writing = cross_heads(maps, queries, keys, 0);
    Weights weights = writing.empty()
                          ? diagonal(queries.size(), keys.size())
                          : consensus(writing, has_layers ? cross_heads(maps, queries, keys, 1) : writing, keys.size());
    // A model needs no look at the source to end a sentence, so attention says little about its last mark.
    if (!queries.empty() && is_mark(target, queries.back()) && is_mark(source, keys.back())) {
      std::ranges::fill(std::span(weights).last(keys.size()), 0);
      weights.back() = 1;
    }
    return weights;
  });
}

Alignment align_by_head(const AttentionMap& map, int head, int delay, const Segmented& source,
                        const Segmented& target) {
  return align_with(source, target, [&](std::span<const int> queries, std::span<const int> keys) {
    return head_weights(map, head, queries, keys, delay);
  });
}

const AttentionMap* aligning_layer(std::span<const AttentionMap> maps) {
  std::vector<const AttentionMap*> cross;
  for (const AttentionMap& map : maps) {
    if (map.kind == AttentionKind::cross) cross.push_back(&map);
  }
  if (cross.empty()) return nullptr;
  std::ranges::sort(cross, {}, &AttentionMap::layer);
  return cross[cross.size() > 1 ? cross.size() - 2 : 0];
}

}  // namespace heed
