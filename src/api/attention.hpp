#pragma once

#include "heed/heed.hpp"
#include "translate/pair_attention.hpp"

namespace heed::v1 {

SentenceAttention outer_attention(PairAttention pair);

}  // namespace heed::v1
