#include "train/recipe.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "backend/cpu/instruction_sets.hpp"
#include "models/shape.hpp"

namespace heed {
namespace {

double tokens_an_epoch(const Config& config, const CorpusSize& corpus) {
  const UnitType units = config.tokenizer.target.value_or(config.tokenizer.units).type;
  const double bytes_a_piece = units == UnitType::character ? 1.5 : 4.7;
  return static_cast<double>(corpus.target_bytes) / bytes_a_piece + static_cast<double>(corpus.pairs);
}

/// A round figure by instruction set. A measured one would give the same config another recipe on a busy day.
double flops_a_thread() {
  const std::string path = chosen_instruction_set();
  if (path.starts_with("avx512")) return 1e11;
  return path.starts_with("avx2") ? 6e10 : 1.5e10;
}

double expected_epochs(const Config& config, const CorpusSize& corpus, int threads) {
  const TrainingConfig& training = config.training;
  const double epoch = tokens_an_epoch(config, corpus);
  double epochs = training.max_epochs > 0 ? training.max_epochs : std::numeric_limits<double>::infinity();
  if (training.max_steps > 0) {
    epochs = std::min(epochs, static_cast<double>(training.max_steps) * training.batch_tokens / epoch);
  }
  if (training.max_minutes > 0) {
    const int words = config.tokenizer.units.size;
    const double token_flops = training_flops(config.model, {.source_size = words, .target_size = words});
    epochs = std::min(epochs, training.max_minutes * 60 * threads * flops_a_thread() / token_flops / epoch);
  }
  return epochs;
}

/// Rises from `low` to `high` as the logarithm of `x` does between `from` and `to`; in steps of 0.01.
float ramp(double x, double from, double to, double low, double high) {
  const double share = std::clamp(std::log(x / from) / std::log(to / from), 0.0, 1.0);
  return static_cast<float>(std::round(100 * (low + share * (high - low))) / 100);
}

}  // namespace

void fit_defaults(Config& config, const CorpusSize& corpus, int threads) {
  TrainingConfig& training = config.training;
  const auto fit = [&]<typename Value>(const char* key, Value& field, std::type_identity_t<Value> value) {
    if (!config.given.contains(key)) field = value;
  };
  const bool fine_tuning = !training.init_from.empty();

  if (training.max_steps == 0 && training.max_epochs == 0 && training.max_minutes == 0) {
    // Enough steps for a small corpus to be learnt, and enough passes for a large one.
    const double for_5000_steps = std::ceil(5000.0 * training.batch_tokens / tokens_an_epoch(config, corpus));
    training.max_epochs = fine_tuning ? 5 : static_cast<int>(std::clamp(for_5000_steps, 10.0, 100.0));
  }

  if (fine_tuning) {
    // Small steps, no pull towards zero, and frequent checks: what the model knows must not be lost.
    fit("training.optimizer", training.optimizer, OptimizerType::adam);
    fit("training.learning_rate", training.learning_rate, 0.0512F / static_cast<float>(config.model.dim));
    fit("training.weight_decay", training.weight_decay, 0);
    fit("training.validate_every", training.validate_every, 200);
    return;
  }

  // A wider layer sums more updates into each output.
  const double narrowness = std::sqrt(128.0 / std::max(config.model.dim, 128));
  fit("training.learning_rate", training.learning_rate,
      static_cast<float>(std::round(1e4 * training.learning_rate * narrowness) / 1e4));

  // The more often the corpus is seen, the more of it could be learnt by heart.
  const double epochs = expected_epochs(config, corpus, threads);
  fit("training.weight_decay", training.weight_decay, ramp(epochs, 4, 16, 0.05, 0.2));
  fit("model.dropout", config.model.dropout, ramp(epochs, 12, 100, config.model.dropout, 0.3));
}

}  // namespace heed
