#pragma once

#include "support/devices.hpp"
#include "support/tiny_models.hpp"
#include "train/train_step.hpp"

namespace heed::testing {

/// Names every setting that an update reads, so that no test moves with the defaults.
inline Config tiny_training(const ModelConfig& model, OptimizerType optimizer) {
  return {.model = model,
          .training = {.batch_tokens = 2048,
                       .label_smoothing = 0.1F,
                       .optimizer = optimizer,
                       .learning_rate = 0.02F,
                       .muon_rate_scale = 2,
                       .muon_momentum = 0.9F,
                       .beta1 = 0.8F,
                       .beta2 = 0.95F,
                       .epsilon = 1e-4F,
                       .weight_decay = 0.5F,
                       .clip_norm = 0.21F,
                       .average_share = 0}};
}

/// Token shift, word dropout, a sampled softmax and embeddings of fixed length.
inline Config with_shortcuts(Config config) {
  config.model.encoder.token_shift = config.model.decoder.token_shift = true;
  config.model.word_dropout = 0.2F;
  config.training.output_share = 0.5F;
  config.training.embedding_norm = 0.6F;
  return config;
}

inline Batch uneven_batch(uint64_t seed) {
  return {sentences({3, 9, 1, 5, 5, 12, 2}, seed), sentences({4, 2, 6, 5, 11, 9, 1}, seed + 100)};
}

}  // namespace heed::testing
