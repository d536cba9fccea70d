// Attention within sequences and over pairs, and the sums that need the host to sort their terms.
#include <algorithm>

#include "backend/gpu/backend.hpp"

namespace heed::gpu {
namespace {

constexpr std::span<const int> no_list;
/// The kernels number the softmax so, beside the kinds of Entmax.
constexpr int softmax_number = -1;

}  // namespace

template <typename... Values>
void GpuBackend::each_tile(const char* kernel, bool of_keys, const DotAttention& attention,
                           const SequenceOffsets& sequences, const View& saved, const Values&... values) {
  const int heads = attention.heads;
  const int heads_a_kv = attention.queries.cols / attention.keys.cols;
  const int tiles =
      ceil_div<int>(Pairs{of_keys ? sequences.key_offsets : sequences.query_offsets}.most_keys(), tile_side);
  const int groups =
      sequences.count() * tiles * (of_keys ? heads / heads_a_kv : heads) * ceil_div<int>(attention.width(), slab_cols);
  queue_.launch(kernel, groups, attention.queries, attention.keys, attention.values, heads, heads_a_kv,
                attention.width(), attention.scale, sequences.query_offsets, sequences.key_offsets, sequences.causal,
                sequences.radius, tiles, View{saved.buffer, saved.offset, attention.queries.rows, 2 * heads, 2 * heads},
                values...);
}

size_t GpuBackend::attention_saved_size(const SequenceOffsets& sequences, int heads) {
  return size_t{2} * heads * sequences.query_offsets.back();
}

void GpuBackend::attention(const DotAttention& attention, const SequenceOffsets& sequences, const View& out,
                           const View& saved) {
  each_tile("attention", false, attention, sequences, saved, out);
}

void GpuBackend::attention_backward(const DotAttention& attention, const SequenceOffsets& sequences, const View& saved,
                                    const DotAttentionGradients& gradients) {
  each_tile("attention_query_gradient", false, attention, sequences, saved, gradients.output, gradients.queries);
  each_tile("attention_key_gradient", true, attention, sequences, saved, gradients.output, gradients.keys,
            gradients.values);
}

// This is a counting sort, which keeps each bin in the items' order.
const GpuBackend::Bins& GpuBackend::bins_of(std::span<const int> rows) {
  next_places_.assign(rows.empty() ? 0 : std::max(std::ranges::max(rows) + 1, 0), 0);
  for (const int row : rows) {
    if (row >= 0) ++next_places_[row];
  }
  bins_.offsets.assign(1, 0);
  bins_.targets.clear();
  for (int row = 0; row < std::ssize(next_places_); ++row) {
    if (next_places_[row] == 0) continue;
    bins_.targets.push_back(row);
    bins_.offsets.push_back(bins_.offsets.back() + next_places_[row]);
    next_places_[row] = bins_.offsets.end()[-2];
  }
  bins_.members.resize(bins_.offsets.back());
  for (int item = 0; item < std::ssize(rows); ++item) {
    if (rows[item] >= 0) bins_.members[next_places_[rows[item]]++] = item;
  }
  return bins_;
}

std::span<const int> GpuBackend::queries_of(const Pairs& pairs) {
  queries_.clear();
  for (int query = 0; query < pairs.queries(); ++query) queries_.resize(pairs.offsets[query + 1], query);
  return queries_;
}

void GpuBackend::scatter_add(const View& rows, const IndexView& indices, const View& table) {
  const Bins& bins = bins_of(indices);
  each_element("sum_bins", bins.count(), rows.cols, bins.offsets, bins.members, bins.targets, rows, false, View(),
               no_list, Target{table, true});
}

void GpuBackend::sum_by_query(const View& factor, const View& keys, const Pairs& pairs, const Target& out) {
  each_element("sum_bins", pairs.queries(), keys.cols, pairs.offsets, no_list, no_list, factor, factor.cols == 1, keys,
               pairs.keys, out);
}

void GpuBackend::sum_by_key(const View& factor, const View& queries, const Pairs& pairs, const View& out) {
  const Bins& bins = bins_of(pairs.keys.first(pairs.count()));
  each_element("sum_bins", bins.count(), queries.cols, bins.offsets, bins.members, bins.targets, factor,
               factor.cols == 1, queries, queries_of(pairs), Target{out, true});
}

void GpuBackend::pair_attention(const DotAttention& attention, const Pairs& pairs, const View& out) {
  each_team("pair_attention", pairs.queries() * attention.heads, attention.queries, attention.keys, attention.values,
            attention.heads, attention.queries.cols / attention.keys.cols, attention.width(), attention.scale,
            pairs.offsets, pairs.keys, pairs.most_keys(), out);
}

void GpuBackend::pair_dot(const View& queries, const View& keys, const Pairs& pairs, const View& scores) {
  pair_additive(queries, keys, {}, pairs, scores);
}

void GpuBackend::pair_additive(const View& queries, const View& keys, const View& v, const Pairs& pairs,
                               const View& scores) {
  each_team("pair_scores", pairs.count(), keys.cols, queries, keys, v, queries_of(pairs), pairs.keys, scores);
}

void GpuBackend::pair_read(const View& weights, const View& values, const Pairs& pairs, const Target& out) {
  sum_by_query(weights, values, pairs, out);
}

void GpuBackend::pair_spread(const View& weights, const View& queries, const Pairs& pairs, const View& out) {
  sum_by_key(weights, queries, pairs, out);
}

void GpuBackend::pair_product(const View& queries, const View& keys, const Pairs& pairs, const View& out) {
  each_element("pair_product", out, queries, keys, queries_of(pairs), pairs.keys, out);
}

void GpuBackend::pair_product_backward(const View& queries, const View& keys, const Pairs& pairs, const View& gradient,
                                       const View& query_gradient, const View& key_gradient) {
  sum_by_query(gradient, keys, pairs, {query_gradient, true});
  sum_by_key(gradient, queries, pairs, key_gradient);
}

void GpuBackend::pair_additive_backward(const View& queries, const View& keys, const View& v, const Pairs& pairs,
                                        const View& gradient, const View& query_gradient, const View& key_gradient,
                                        const View& v_gradient) {
  const View v_shares = own_matrix(pairs.queries(), v.cols);
  each_element("pair_additive_backward", v_shares, pairs.offsets, no_list, no_list, queries, keys, pairs.keys, v,
               gradient, query_gradient, v_shares);
  sum_rows(v_shares, {v_gradient, true});
  const Bins& bins = bins_of(pairs.keys.first(pairs.count()));
  each_element("pair_additive_backward", bins.count(), v.cols, bins.offsets, bins.members, bins.targets, keys, queries,
               queries_of(pairs), v, gradient, key_gradient, View());
}

void GpuBackend::pair_softmax(const View& scores, const Pairs& pairs, const View& weights) {
  each_team("pair_softmax", pairs.queries(), pairs.offsets, scores, weights);
}

void GpuBackend::pair_softmax_backward(const View& weights, const Pairs& pairs, const View& gradient) {
  each_team("pair_normalizer_backward", pairs.queries(), pairs.offsets, softmax_number, weights, gradient);
}

void GpuBackend::pair_entmax(Entmax function, const View& scores, const Pairs& pairs, const View& weights) {
  each_team("pair_entmax", pairs.queries(), pairs.offsets, static_cast<int>(function), scores, weights);
}

void GpuBackend::pair_entmax_backward(Entmax function, const View& weights, const Pairs& pairs, const View& gradient) {
  each_team("pair_normalizer_backward", pairs.queries(), pairs.offsets, static_cast<int>(function), weights, gradient);
}

}  // namespace heed::gpu
