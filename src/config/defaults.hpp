#pragma once

#include <optional>

#include "config/budget.hpp"

// These run the rules that the keys declare, for the keys that the user left out (see Config::given).
namespace heed {

void apply_architecture_defaults(Config& config);

/// Fits defaults to the corpus and the budget, and sets a budget if there is none. In fine-tuning, what comes from the
/// base model is left alone.
Config with_fitted_defaults(Config config, const RunFacts& run);

/// Fits the defaults that need the tokenised corpus.
Config with_tokenised_defaults(Config config, const RunFacts& run);

/// Rises from `low` to `high`, in steps of 0.01, as the logarithm of `x` does between `from` and `to`.
float log_ramp(double x, double from, double to, double low, double high);

/// The width and the depth are fitted together, from a ladder of sizes.
struct ModelSize {
  int dim;
  /// An RNN keeps its own depth.
  int layers;
  int ffn_dim = default_ffn_dim(dim);
};

/// Returns the largest size that the time can train and the corpus can fill. Returns nothing if there is no time
/// budget, or if the user gave any part of the size.
std::optional<ModelSize> fitted_size(const Config& config, const RunFacts& run);

/// Makes training leave the model's size and its positions as they are.
void keep_architecture(Config& config);

}  // namespace heed
