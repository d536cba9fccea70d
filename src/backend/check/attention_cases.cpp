#include <algorithm>
#include <array>

#include "backend/check/bench.hpp"

namespace heed {
namespace {

IndexView offsets_of(Bench& b, std::initializer_list<int> lengths) {
  std::vector<int> offsets{0};
  for (const int length : lengths) offsets.push_back(offsets.back() + length);
  return b.list(std::move(offsets));
}

void check_attention(Bench& b, bool is_cross, bool causal, int radius, int heads, int kv_heads) {
  const int longest = b.sizes.longest;
  // Not every case needs wide heads, which are most of the time that a simulator takes.
  const int width = is_cross || b.sizes.is_large() ? b.sizes.head_width : std::min(b.sizes.head_width, 5);
  const IndexView queries = offsets_of(b, {2, longest});
  const SequenceOffsets sequences{queries, is_cross ? offsets_of(b, {longest + 2, 1}) : queries, causal, radius};
  const auto for_queries = [&] { return b.drawn(queries.back(), heads * width); };
  const auto for_keys = [&] { return b.drawn(sequences.key_offsets.back(), kv_heads * width); };
  const DotAttention attention{for_queries(), for_keys(), for_keys(), heads, 0.7F};
  const View saved = b.scratch(b->attention_saved_size(sequences, heads));
  const auto blank = [&] { return b.blank(attention.queries.rows, attention.queries.cols); };
  if (radius > 0) b->attention(attention, sequences, blank(), {});
  b->attention(attention, sequences, blank(), saved);
  b->attention_backward(attention, sequences, saved, {for_queries(), for_queries(), for_keys(), for_keys()});
}

constexpr int key_count = 11;

/// The queries have few keys and many, and some keys come several times.
Pairs drawn_pairs(Bench& b) {
  const IndexView offsets = offsets_of(b, {1, 2 * b.sizes.longest, 3, 2, 1, 4, 2, 3, 5, 2});
  return {offsets, b.drawn_list(offsets.back(), 1, key_count)};
}

void check_pair_attention(Bench& b) {
  const Pairs pairs = drawn_pairs(b);
  const int width = b.sizes.head_width;
  for (const int kv_heads : {1, 3}) {
    b->pair_attention({b.drawn(pairs.queries(), 3 * width), b.drawn(key_count, kv_heads * width),
                       b.drawn(key_count, kv_heads * width), 3, 0.7F},
                      pairs, b.blank(pairs.queries(), 3 * width));
  }
}

void check_pair_scores(Bench& b) {
  const Pairs pairs = drawn_pairs(b);
  const int width = b.sizes.head_width;
  const auto queries = [&] { return b.drawn(pairs.queries(), width); };
  const auto keys = [&] { return b.drawn(key_count, width); };
  const auto column = [&] { return b.drawn(pairs.count(), 1, -1, 1, true); };
  b->pair_dot(queries(), keys(), pairs, b.blank(pairs.count(), 1, true));
  for (const bool accumulate : {false, true})
    b->pair_read(column(), keys(), pairs, b.target(pairs.queries(), width, accumulate));
  b->pair_spread(column(), queries(), pairs, keys());
  b->pair_product(queries(), keys(), pairs, b.blank(pairs.count(), width));
  b->pair_product_backward(queries(), keys(), pairs, b.drawn(pairs.count(), width), queries(), keys());
  b->pair_additive(queries(), keys(), b.drawn(1, width), pairs, b.blank(pairs.count(), 1, true));
  b->pair_additive_backward(queries(), keys(), b.drawn(1, width), pairs, column(), queries(), keys(),
                            b.drawn(1, width));
}

void check_normalizers(Bench& b) {
  const Pairs pairs = drawn_pairs(b);
  const auto column = [&] { return b.drawn(pairs.count(), 1, -2, 2, true); };
  const View in_place = column();
  b->pair_softmax(in_place, pairs, in_place);
  b->pair_softmax_backward(in_place, pairs, column());
  for (const Entmax function : {Entmax::sparsemax, Entmax::entmax15}) {
    const View weights = b.blank(pairs.count(), 1, true);
    b->pair_entmax(function, column(), pairs, weights);
    b->pair_entmax_backward(function, weights, pairs, column());
  }
}

}  // namespace

std::span<const KernelCase> attention_cases() {
  static constexpr std::array<KernelCase, 7> cases{{
      {"cross-attention", [](Bench& b) { check_attention(b, true, false, 0, b.sizes.is_large() ? 3 : 1, 1); }},
      {"causal attention, with shared keys", [](Bench& b) { check_attention(b, false, true, 0, 4, 2); }},
      {"attention in a window", [](Bench& b) { check_attention(b, false, false, 3, 2, 2); }},
      {"causal attention in a window", [](Bench& b) { check_attention(b, false, true, 2, 1, 1); }},
      {"attention for decoding", check_pair_attention},
      {"scores and sums over pairs", check_pair_scores},
      {"softmax, sparsemax and entmax", check_normalizers},
  }};
  return cases;
}

}  // namespace heed
