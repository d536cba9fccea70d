#include "config/recipe.hpp"

#include <algorithm>
#include <cmath>

#include "config/size.hpp"

namespace heed {
namespace {

template <typename Value>
void fit(const Config& config, const char* key, Value& field, std::type_identity_t<Value> value) {
  if (!config.given.contains(key)) field = value;
}

/// Rises from `low` to `high` as the logarithm of `x` does between `from` and `to`; in steps of 0.01.
float ramp(double x, double from, double to, double low, double high) {
  const double share = std::clamp(std::log(x / from) / std::log(to / from), 0.0, 1.0);
  return static_cast<float>(std::round(100 * (low + share * (high - low))) / 100);
}

void fit_budget(Config& config, const CorpusSize& corpus) {
  TrainingConfig& training = config.training;
  if (training.max_steps > 0 || training.max_epochs > 0 || training.max_minutes > 0) return;
  // Enough steps for a small corpus to be learnt, and enough passes for a large one.
  const double for_5000_steps = std::ceil(5000.0 * training.batch_tokens / tokens_an_epoch(config, corpus));
  training.max_epochs = training.init_from.empty() ? static_cast<int>(std::clamp(for_5000_steps, 10.0, 100.0)) : 5;
}

/// Small steps, no pull towards zero, and frequent checks: what the model knows must not be lost.
void fit_fine_tuning(Config& config) {
  TrainingConfig& training = config.training;
  fit(config, "training.optimizer", training.optimizer, OptimizerType::adam);
  fit(config, "training.learning_rate", training.learning_rate, 0.0512F / static_cast<float>(config.model.dim));
  fit(config, "training.weight_decay", training.weight_decay, 0);
  fit(config, "training.validate_every", training.validate_every, 200);
}

/// These were tried with Muon. Adam keeps the textbook's recipe, which is what other toolkits can be compared with.
void fit_shortcuts(Config& config) {
  TrainingConfig& training = config.training;
  fit(config, "training.output_share", training.output_share, 0.1F);
  // Embeddings must be free to grow if they are not scaled, to be heard beside the positions; and after an RNN, whose
  // output is bounded, to make sure predictions.
  if (config.model.scale_embeddings && config.model.decoder.type == DecoderType::transformer) {
    fit(config, "training.embedding_norm", training.embedding_norm, 0.6F);
  }
}

/// The more often the corpus is seen, the more of it could be learnt by heart.
void fit_regularisation(Config& config, double epochs) {
  ModelConfig& model = config.model;
  fit(config, "training.weight_decay", config.training.weight_decay, ramp(epochs, 4, 100, 0.05, 0.2));
  fit(config, "model.dropout", model.dropout,
      epochs < 30 ? ramp(epochs, 4, 30, 0, 0.1) : ramp(epochs, 30, 300, 0.1, 0.3));
  if (config.training.optimizer == OptimizerType::muon) {
    fit(config, "model.word_dropout", model.word_dropout, ramp(epochs, 10, 30, 0, 0.1));
  }
}

}  // namespace

void fit_defaults(Config& config, const CorpusSize& corpus, int threads) {
  TrainingConfig& training = config.training;
  fit_budget(config, corpus);
  if (!training.init_from.empty()) {
    fit_fine_tuning(config);
    return;
  }

  if (training.optimizer == OptimizerType::muon) fit_shortcuts(config);
  fit_vocabulary(config, corpus);
  fit_size(config, corpus, threads);
  fit_regularisation(config, expected_tokens(config, corpus, threads) / tokens_an_epoch(config, corpus));

  // A wider layer sums more updates into each output.
  const double narrowness = std::sqrt(128.0 / std::max(config.model.dim, 128));
  fit(config, "training.learning_rate", training.learning_rate,
      static_cast<float>(std::round(1e4 * training.learning_rate * narrowness) / 1e4));
}

}  // namespace heed
