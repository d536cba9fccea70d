#include "train/recipe.hpp"

namespace heed {

void fit_defaults(Config& config, const CorpusSize& /*corpus*/, int /*threads*/) {
  TrainingConfig& training = config.training;
  if (training.max_steps == 0 && training.max_epochs == 0 && training.max_minutes == 0) training.max_epochs = 20;
}

}  // namespace heed
