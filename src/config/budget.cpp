#include "config/budget.hpp"

#include <algorithm>
#include <limits>
#include <type_traits>
#include <vector>

#include "config/schema.hpp"
#include "models/shape.hpp"

namespace heed {
namespace {

// Returns how many pieces a step's softmax covers. About a third of a batch's tokens are distinct.
int output_pieces(const Config& config) {
  const int pieces = config.tokenizer.target.value_or(config.tokenizer.units).size;
  const int in_batch = std::min(pieces, config.training.batch_tokens / 3 + 1);
  return in_batch + static_cast<int>(config.training.output_share * static_cast<float>(pieces - in_batch));
}

std::vector<double> limits_of(Config config) {
  std::vector<double> limits;
  const auto add = [&]<typename Target>(const Target& field) {
    if constexpr (std::is_arithmetic_v<std::remove_pointer_t<Target>>) limits.push_back(static_cast<double>(*field));
  };
  for (const Key& key : keys_of(config)) {
    if (key.policy.role == Role::budget) std::visit(add, key.field);
  }
  return limits;
}

}  // namespace

bool has_budget(const Config& config) {
  return std::ranges::any_of(limits_of(config), [](double limit) { return limit > 0; });
}

bool have_same_budget(const Config& one, const Config& other) { return limits_of(one) == limits_of(other); }

void clear_budget(Config& config) {
  Config unlimited;
  const std::vector<Key> unset = keys_of(unlimited);
  for (const Key& key : keys_of(config)) {
    if (key.policy.role != Role::budget) continue;
    copy_value(*find_key(unset, key.name), key);
    config.given.insert(key.name);
  }
}

double tokens_an_epoch(const Config& config, const CorpusSize& corpus) {
  const UnitType units = config.tokenizer.target.value_or(config.tokenizer.units).type;
  const double bytes_a_piece = units == UnitType::character ? 1.5 : 4.7;
  return static_cast<double>(corpus.target_bytes) / bytes_a_piece + static_cast<double>(corpus.pairs);
}

double expected_tokens(const Config& config, const RunFacts& run) {
  const TrainingConfig& training = config.training;
  double tokens = std::numeric_limits<double>::infinity();
  if (training.max_epochs > 0) tokens = training.max_epochs * tokens_an_epoch(config, run.corpus);
  if (training.max_steps > 0)
    tokens = std::min(tokens, static_cast<double>(training.max_steps) * training.batch_tokens);
  if (training.max_minutes > 0) {
    const int pieces = output_pieces(config);
    const double token_flops = training_flops(config.model, {.source_size = pieces, .target_size = pieces});
    tokens = std::min(tokens, training.max_minutes * 60 * run.threads * run.flops_a_thread / token_flops);
  }
  return tokens;
}

double expected_epochs(const Config& config, const RunFacts& run) {
  return expected_tokens(config, run) / tokens_an_epoch(config, run.corpus);
}

}  // namespace heed
