#pragma once

#include <string_view>
#include <vector>

#include "base/random.hpp"
#include "tokenizer/segmenter.hpp"

namespace heed {

/// Splits `word`, which must be pieces of `segmenter` joined, at random: by BPE-dropout (Provilkov et al. 2020) or by a
/// draw from the unigram lattice (Kudo 2018). SentencePiece can do both, but only from a generator that cannot be
/// keyed.
std::vector<std::string_view> sample_split(const Segmenter& segmenter, std::string_view word, float strength,
                                           Random& random);

}  // namespace heed
