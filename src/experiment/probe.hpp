#pragma once

#include <vector>

#include "base/vocabulary_shape.hpp"
#include "nn/config.hpp"

namespace heed {

/// A probe tells what a model's code computes, whatever its config calls it. For a fixed seed and a made-up batch, it
/// has the loss, and then the norms of each parameter's starting value and of its gradient.
using Probe = std::vector<double>;

/// The batch has a sentence of `longest` pieces, or of a few hundred if that is less.
Probe probe_model(const ModelConfig& config, const VocabularyShape& vocabulary, int longest);

/// This allows for another processor's rounding.
bool probes_agree(const Probe& one, const Probe& other);

}  // namespace heed
