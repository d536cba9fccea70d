#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "base/os/files.hpp"
#include "data/config.hpp"
#include "nn/config.hpp"
#include "search/config.hpp"
#include "tensor/kinds.hpp"
#include "tokenizer/config.hpp"

namespace heed {

enum class OptimizerType { adam, muon };
enum class ScheduleType { linear, cosine, inverse_sqrt, constant };
enum class ValidationMetric { bleu, chrf, loss };

/// The initialisers of all config structs are the keys' fixed defaults. The keys' declarations in config/keys/ say what
/// each field means, and which defaults are fitted to the run.
struct TrainingConfig {
  int batch_tokens = 2048;
  int shard_tokens = 0;
  Precision precision = Precision::float32;
  float label_smoothing = 0.1F;
  float output_share = 1;
  float noise_share = 0;

  OptimizerType optimizer = OptimizerType::muon;
  /// Under Muon, this rate still serves the embeddings and vectors.
  float learning_rate = 0.004F;
  float muon_rate_scale = 2.5F;
  float muon_momentum = 0.95F;
  float beta1 = 0.9F;
  float beta2 = 0.98F;
  float epsilon = 1e-8F;
  float weight_decay = 0.1F;
  float embedding_norm = 0;
  float clip_norm = 1;
  std::vector<std::string> freeze;

  ScheduleType schedule = ScheduleType::linear;
  int warmup_steps = 100;
  float decay_share = 0.6F;
  float average_share = 0;

  // The run ends at whichever of these limits comes first. A limit of 0 is not set.
  int64_t max_steps = 0;
  int max_epochs = 0;
  double max_minutes = 0;

  int validate_every = 1000;
  int checkpoint_every = 1000;
  int log_every = 50;
  int keep_checkpoints = 2;
  ValidationMetric metric = ValidationMetric::bleu;
  int patience = 0;
  Path init_from;
  int adapter_rank = 0;
  bool add_characters = true;
  float new_piece_rate = 0.004F;
};

struct TextConfig {
  bool verbatim = false;
  std::vector<std::string> protect;
};

struct Config {
  Path output;
  uint64_t seed = 1;
  /// These are 0 if they are unknown, as for an imported model.
  int trained_length = 0;
  int trained_sentences = 0;
  DataConfig data;
  TokenizerConfig tokenizer;
  ModelConfig model;
  TrainingConfig training;
  SearchConfig decoding;
  TextConfig text;

  /// These are the keys that the user set, such as "model.dim". Only the others take defaults.
  std::set<std::string> given;
};

}  // namespace heed
