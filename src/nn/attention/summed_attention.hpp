#pragma once

#include "nn/attention/kv_cache.hpp"
#include "nn/attention/mask.hpp"

// Linear attention in time and memory that grow with the tokens, and not with their pairs. For prepared q and k,
//   the sum of (q . k_j) v_j / the sum of q . k_j  =  q' S / q . z,  with S = the sum of k_j v_j' and z = the sum of
//   k_j.
// [S z] is a matrix of d by d + 1, which is the sum of k_j [v_j 1]'.
namespace heed {

/// Returns [groups, kv heads * d * (d + 1)], with each head's [S z] over the tokens [offsets[g], offsets[g + 1]).
Var key_value_sums(Context& context, const KeyValues& kv, int kv_heads, const Indices& offsets);

/// Both queries and the result are [Q * heads, d]. The mask must not be restricted. At a decoding step kv.sums has a
/// row for each source sentence, or in self-attention for each query.
Var summed_attention(Context& context, const Var& queries, const KeyValues& kv, const AttentionMask& mask);

}  // namespace heed
