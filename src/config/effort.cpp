#include "config/effort.hpp"

#include <algorithm>
#include <limits>

#include "backend/registry.hpp"
#include "models/shape.hpp"

namespace heed {
namespace {

/// A round figure by instruction set. A measured one would give the same config another recipe on a busy day.
double flops_a_thread() {
  const std::string path = choose_device().name();
  if (path.starts_with("avx512")) return 1e11;
  return path.starts_with("avx2") ? 4e10 : 1.2e10;
}

/// The pieces that an update's softmax covers. About a third of a batch's tokens differ.
int output_pieces(const Config& config) {
  const int pieces = config.tokenizer.target.value_or(config.tokenizer.units).size;
  const int in_batch = std::min(pieces, config.training.batch_tokens / 3 + 1);
  return in_batch + static_cast<int>(config.training.output_share * static_cast<float>(pieces - in_batch));
}

}  // namespace

double tokens_an_epoch(const Config& config, const CorpusSize& corpus) {
  const UnitType units = config.tokenizer.target.value_or(config.tokenizer.units).type;
  const double bytes_a_piece = units == UnitType::character ? 1.5 : 4.7;
  return static_cast<double>(corpus.target_bytes) / bytes_a_piece + static_cast<double>(corpus.pairs);
}

double expected_tokens(const Config& config, const CorpusSize& corpus, int threads) {
  const TrainingConfig& training = config.training;
  double tokens = std::numeric_limits<double>::infinity();
  if (training.max_epochs > 0) tokens = training.max_epochs * tokens_an_epoch(config, corpus);
  if (training.max_steps > 0)
    tokens = std::min(tokens, static_cast<double>(training.max_steps) * training.batch_tokens);
  if (training.max_minutes > 0) {
    const int pieces = output_pieces(config);
    const double token_flops = training_flops(config.model, {.source_size = pieces, .target_size = pieces});
    tokens = std::min(tokens, training.max_minutes * 60 * threads * flops_a_thread() / token_flops);
  }
  return tokens;
}

}  // namespace heed
