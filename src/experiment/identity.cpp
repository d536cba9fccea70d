#include "experiment/identity.hpp"

#include <fmt/format.h>

#include "base/hash.hpp"
#include "checkpoint/model_folder.hpp"

namespace heed {
namespace {

// Any change to this text makes finished experiments train again. It names only the keys that differ from their fixed
// defaults, so that a new key leaves it alone.
std::string digest_of(const Config& config, const Preparation& prepared, bool (*counts)(const Policy&)) {
  std::string text = fmt::format("{} {} {}", prepared.record.corpus_fingerprint, prepared.record.validation_fingerprint,
                                 prepared.corpus.tokenizers().fingerprint());
  if (!config.training.init_from.empty()) {
    const MappedFile weights(read_model_config(config.training.init_from).output / weights_file_name);
    text += fmt::format(" {}", hash(weights.bytes()));
  }
  for (const ConfigDifference& difference : config_differences(Config(), config)) {
    if (counts(difference.policy)) text += fmt::format(" {}={}", difference.key, difference.after);
  }
  return fmt::format("{:012x}", hash(text) >> 16U);
}

}  // namespace

std::string identity_of(const Config& config, const Preparation& prepared) {
  return digest_of(config, prepared, [](const Policy& policy) { return policy.identity != Identity::left_out; });
}

std::string recipe_of(const Config& config, const Preparation& prepared) {
  return digest_of(config, prepared, [](const Policy& policy) {
    return policy.identity == Identity::counts && policy.fine_tune != FineTune::must_match &&
           policy.fine_tune != FineTune::keeps_base;
  });
}

}  // namespace heed
