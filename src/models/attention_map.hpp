#pragma once

#include <vector>

namespace heed {

enum class AttentionKind { encoder, decoder, cross };

inline const char* kind_name(AttentionKind kind) {
  if (kind == AttentionKind::cross) return "cross";
  return kind == AttentionKind::encoder ? "encoder" : "decoder";
}

/// Holds one layer's attention over one sentence pair. Decoder query t is the step that predicts target token t.
struct AttentionMap {
  AttentionKind kind;
  int layer;
  int heads;
  int queries;
  int keys;
  /// This is [heads, queries, keys], with zero where a query does not see a key.
  std::vector<float> weights;
  /// Only `multiway` has this. It is [heads, queries, 4], with the shares of concat, bilinear, product and minus.
  std::vector<float> mixture;

  float weight(int head, int query, int key) const { return weights[(head * queries + query) * keys + key]; }
};

}  // namespace heed
