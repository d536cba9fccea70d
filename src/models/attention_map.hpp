#pragma once

#include <vector>

namespace heed {

enum class AttentionKind { encoder, decoder, cross };

/// One layer's attention over one sentence pair. Decoder query t is the step that predicts target token t.
struct AttentionMap {
  AttentionKind kind;
  int layer;
  int heads;
  int queries;
  int keys;
  /// [heads, queries, keys]; zero where a key is out of a query's sight.
  std::vector<float> weights;
  /// `multiway` only: [heads, queries, 4], the shares of concat, bilinear, product and minus.
  std::vector<float> mixture;

  float weight(int head, int query, int key) const { return weights[(head * queries + query) * keys + key]; }
};

}  // namespace heed
