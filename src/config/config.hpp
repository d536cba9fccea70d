#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "base/os/files.hpp"
#include "data/config.hpp"
#include "nn/config.hpp"
#include "search/config.hpp"
#include "tokenizer/config.hpp"

namespace heed {

enum class OptimizerType { adam, muon };
enum class ScheduleType { linear, cosine, inverse_sqrt, constant };
enum class ValidationMetric { bleu, chrf, loss };

struct TrainingConfig {
  /// Target tokens an update, over all threads.
  int batch_tokens = 2048;
  /// A thread takes its share of an update in pieces of at most this many tokens, and accumulates their gradients.
  /// It bounds memory and leaves the result alone. 0: fitted to the model.
  int shard_tokens = 0;
  float label_smoothing = 0.1F;
  /// Of the pieces that are no target in a batch, the share that its softmax covers.
  float output_share = 1;

  OptimizerType optimizer = OptimizerType::muon;
  /// Adam's peak rate. Under Muon it serves the embeddings and vectors.
  float learning_rate = 0.004F;
  /// Muon's rate for the layers' matrices, as a multiple of learning_rate.
  float muon_rate_scale = 2.5F;
  float muon_momentum = 0.95F;
  float beta1 = 0.9F;
  float beta2 = 0.98F;
  float epsilon = 1e-8F;
  /// Decoupled, and on the layers' matrices only.
  float weight_decay = 0.1F;
  /// The length that each embedding is scaled to after an update. 0: any.
  float embedding_norm = 0;
  /// Largest norm of the whole gradient. 0: no clipping.
  float clip_norm = 1;
  /// Parameters whose names start with one of these stay as they are.
  std::vector<std::string> freeze;

  ScheduleType schedule = ScheduleType::linear;
  /// Cut to a fifth of the budget, if that is less.
  int warmup_steps = 100;
  /// The last share of the budget, over which a linear or cosine schedule falls to zero.
  float decay_share = 0.6F;
  /// Translate with a running average of the weights over about this share of the steps so far. 0: no average.
  float average_share = 0;

  // The budget: whichever comes first. 0: no limit.
  int64_t max_steps = 0;
  int max_epochs = 0;
  double max_minutes = 0;

  int validate_every = 1000;
  int checkpoint_every = 1000;
  int log_every = 50;
  int keep_checkpoints = 2;
  /// Picks the best model, and decides on early stopping.
  ValidationMetric metric = ValidationMetric::bleu;
  /// Stop after this many validations with no new best. 0: never.
  int patience = 0;
  /// A model folder whose weights and tokenizer this run starts from.
  Path init_from;
};

struct Config {
  Path output;
  uint64_t seed = 1;
  /// Written by training: the 99th percentile of its source sentences' pieces. 0: unknown.
  int trained_length = 0;
  DataConfig data;
  TokenizerConfig tokenizer;
  ModelConfig model;
  TrainingConfig training;
  SearchConfig decoding;

  /// The keys that the user set, such as "model.dim". Training may fit the others to the corpus and the budget.
  std::set<std::string> given;
};

}  // namespace heed
