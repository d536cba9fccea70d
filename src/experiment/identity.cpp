#include "experiment/identity.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/hash.hpp"
#include "checkpoint/model_folder.hpp"

namespace heed {
namespace {

/// The fingerprints stand for the files that these keys name.
bool is_beside_the_point(const std::string& key) {
  constexpr std::array keys{"output",    "seed",       "data.train",         "data.valid",
                            "data.test", "data.cache", "training.init_from", "training.keep_checkpoints"};
  return key.ends_with(".model") || std::ranges::count(keys, key) > 0;
}

}  // namespace

std::string identity_of(const Config& config, const Preparation& prepared) {
  std::string text = fmt::format("{} {} {}", prepared.record.corpus_fingerprint, prepared.record.validation_fingerprint,
                                 prepared.corpus.tokenizers().fingerprint());
  if (!config.training.init_from.empty()) {
    const MappedFile weights(read_model_config(config.training.init_from).output / weights_file_name);
    text += fmt::format(" {}", hash(weights.bytes()));
  }
  for (const ConfigDifference& difference : config_differences(Config(), config)) {
    if (!is_beside_the_point(difference.key)) text += fmt::format(" {}={}", difference.key, difference.after);
  }
  return fmt::format("{:012x}", hash(text) >> 16U);
}

}  // namespace heed
