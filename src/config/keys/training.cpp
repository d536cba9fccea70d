#include <algorithm>
#include <cmath>

#include "config/defaults.hpp"
#include "config/keys/section.hpp"

// docs/quality.md has the experiments behind the rules. Fine-tuning gets small steps, no pull towards zero and frequent
// validations, because what the model knows must not be lost.
namespace heed {
namespace {

// The checkpoint holds one optimiser's state, and the step is all that it knows of its place in the batches.
constexpr Policy fixed_for_run = policy::training.with(Resume::fixed);
constexpr Policy budget_limit = policy::training.with(Role::budget);

bool is_fine_tuning(const Config& config) { return !config.training.init_from.empty(); }

// The shortcuts were tried with Muon. Adam keeps the textbook's recipe, which other toolkits can be compared with.
bool takes_shortcuts(const Config& config) {
  return !is_fine_tuning(config) && config.training.optimizer == OptimizerType::muon;
}

std::optional<double> output_share_shortcut(const Config& config, const RunFacts& /*run*/) {
  if (!takes_shortcuts(config)) return {};
  return 0.1F;
}

// Embeddings must be free to grow if they are not scaled, to be heard beside the positions. So must those after an RNN,
// whose output is bounded, to make confident predictions.
std::optional<double> embedding_norm_shortcut(const Config& config, const RunFacts& /*run*/) {
  const ModelConfig& model = config.model;
  if (!takes_shortcuts(config) || !model.scale_embeddings || model.decoder.type != DecoderType::transformer) return {};
  return 0.6F;
}

std::optional<std::string_view> optimizer_for_fine_tuning(const Config& config, const RunFacts& /*run*/) {
  if (!is_fine_tuning(config)) return {};
  return "adam";
}

// A wider layer sums more updates into each output, so each must be smaller.
std::optional<double> learning_rate_for_width(const Config& config, const RunFacts& /*run*/) {
  if (config.training.adapter_rank > 0) return 0.001F;
  if (is_fine_tuning(config)) return 0.0512F / static_cast<float>(config.model.dim);
  const double narrowness = std::sqrt(128.0 / std::max(config.model.dim, 128));
  return std::round(1e4 * config.training.learning_rate * narrowness) / 1e4;
}

std::optional<double> weight_decay_for_epochs(const Config& config, const RunFacts& run) {
  return is_fine_tuning(config) ? 0 : log_ramp(expected_epochs(config, run), 4, 100, 0.05, 0.2);
}

// This gives a small corpus enough steps to be learnt, and a large one enough passes.
std::optional<double> epochs_for_corpus(const Config& config, const RunFacts& run) {
  if (has_budget(config)) return {};
  if (is_fine_tuning(config)) return 5;
  const double for_5000_steps = std::ceil(5000.0 * config.training.batch_tokens / tokens_an_epoch(config, run.corpus));
  return std::clamp(for_5000_steps, 10.0, 100.0);
}

std::optional<double> validation_interval_for_fine_tuning(const Config& config, const RunFacts& /*run*/) {
  if (!is_fine_tuning(config)) return {};
  return 200;
}

std::optional<double> noise_for_new_models(const Config& config, const RunFacts& /*run*/) {
  if (!config.training.init_from.empty() || config.text.verbatim) return {};
  return 0.04;
}

// A new piece has far to go, and T5's embeddings are hundreds of times larger than those of other models.
std::optional<double> new_piece_rate_for_embeddings(const Config& /*config*/, const RunFacts& run) {
  if (run.embedding_size == 0) return {};
  return run.embedding_size / 20;
}

void optimizer_keys(const Section& key, TrainingConfig& training) {
  const Use muon{training.optimizer == OptimizerType::muon, "Muon"};
  key("optimizer", one_of(training.optimizer, {{"adam", OptimizerType::adam}, {"muon", OptimizerType::muon}}),
      "The rule that turns gradients into updates. Muon updates the layers' matrices, and leaves the rest to Adam.",
      fixed_for_run)
      .default_by(Stage::before_size, optimizer_for_fine_tuning, "In fine-tuning it is `adam`.");
  key("learning_rate", &training.learning_rate, {0, 1e38}, "Adam's step size at the peak of the schedule.",
      policy::training)
      .default_by(Stage::after_size, learning_rate_for_width,
                  "Above a width of 128 it is multiplied by √(128 / `model.dim`). In fine-tuning it is 0.0512 / "
                  "`model.dim`, or with adapters 0.001.");
  key("muon_rate_scale", &training.muon_rate_scale, above_zero(1e4),
      "Muon's step size, as a multiple of `learning_rate`.", policy::training)
      .only_with(muon);
  key("muon_momentum", &training.muon_momentum, below_one,
      "The share of Muon's running mean of gradients that each step keeps.", policy::training)
      .only_with(muon);
  key("beta1", &training.beta1, below_one, "The share of Adam's running mean of gradients that each step keeps.",
      policy::training);
  key("beta2", &training.beta2, below_one,
      "The share of Adam's running mean of squared gradients that each step keeps.", policy::training);
  key("epsilon", &training.epsilon, above_zero(1), "This is added to Adam's denominator, so that it is never zero.",
      policy::training);
  key("weight_decay", &training.weight_decay, {0, 100},
      "How strongly each step shrinks the layers' matrices. It is applied apart from the gradient, as in AdamW.",
      policy::training)
      .default_by(Stage::after_size, weight_decay_for_epochs,
                  "It rises from 0.05 at 4 epochs to 0.2 at 100. In fine-tuning it is 0.");
  key("embedding_norm", &training.embedding_norm, {0, 1000},
      "Each embedding is scaled to this length after a step. 0 leaves its length free.", policy::training)
      .default_by(Stage::before_size, embedding_norm_shortcut,
                  "With Muon, a Transformer decoder and `model.scale_embeddings` it is 0.6, except in fine-tuning.");
  key("clip_norm", &training.clip_norm, {0, 1e38},
      "A gradient that is longer than this, over all parameters, is scaled down to it. 0 turns that off.",
      policy::training);
  key("freeze", &training.freeze, "A parameter stays as it is if its name starts with one of these.",
      policy::training.with(Role::names_layers));
}

void schedule_keys(const Section& key, TrainingConfig& training) {
  using enum ScheduleType;
  key("schedule",
      one_of(training.schedule,
             {{"linear", linear}, {"cosine", cosine}, {"inverse_sqrt", inverse_sqrt}, {"constant", constant}}),
      "How the learning rate falls after the warm-up.", policy::training);
  key("warmup_steps", &training.warmup_steps, count_from(0),
      "The learning rate rises to its peak over this many steps, or over a fifth of the budget if that is less.",
      policy::training);
  key("decay_share", &training.decay_share, zero_to_one,
      "The learning rate falls to zero over this last share of the budget.", policy::training)
      .only_with({training.schedule == linear || training.schedule == cosine, "a linear or cosine schedule"});
  key("average_share", &training.average_share, zero_to_one,
      "Above 0, the model translates with a running average of its weights over about this share of the steps so far.",
      policy::training);
  key("max_steps", &training.max_steps, {0, 1e15}, "The run ends after this many steps. 0 sets no such limit.",
      budget_limit);
  key("max_epochs", &training.max_epochs, count_from(0),
      "The run ends after this many passes over the training set. 0 sets no such limit.", budget_limit)
      .default_by(Stage::before_size, epochs_for_corpus,
                  "If no limit is set, it is the epochs that make 5,000 steps, but from 10 to 100. In fine-tuning it "
                  "is then 5.");
  key("max_minutes", &training.max_minutes, {0, 1e7},
      "The whole command, but for its last validation, ends after this many minutes. 0 sets no such limit.",
      budget_limit);
}

}  // namespace

void training_keys(const Section& key, TrainingConfig& training) {
  using enum ValidationMetric;
  key("batch_tokens", &training.batch_tokens, {1, 1e7}, "How many target tokens a step learns from, over all threads.",
      fixed_for_run);
  key("shard_tokens", &training.shard_tokens, {0, 1e7},
      "A thread takes its part of a batch in shards of at most this many tokens, and sums their gradients. This bounds "
      "memory. 0 fits it to the model and the device.",
      policy::training);
  key("precision",
      one_of(training.precision,
             {{"float32", Precision::float32}, {"tf32", Precision::tf32}, {"bfloat16", Precision::bfloat16}}),
      "How far matrix products may round their factors. Weights and sums stay in float32. A device that lacks the "
      "precision says so, and uses float32.",
      policy::training);
  key("label_smoothing", &training.label_smoothing, below_one,
      "The share of each target token's probability that the loss spreads evenly over the vocabulary.",
      policy::training);
  key("output_share", &training.output_share, above_zero(1),
      "To save time, the loss covers only the batch's target pieces and this share of the others, which are drawn anew "
      "at each step.",
      policy::training)
      .default_by(Stage::before_size, output_share_shortcut, "With Muon it is 0.1, except in fine-tuning.");
  key("noise_share", &training.noise_share, zero_to_one,
      "This share of the pairs in a batch is changed to look like real text: with other numbers, names to copy, "
      "capitals or typing mistakes.",
      policy::training)
      .default_by(Stage::before_size, noise_for_new_models,
                  "It is 0.04 for a new run, except in fine-tuning and with `text.verbatim`.");
  optimizer_keys(key, training);
  schedule_keys(key, training);
  key("validate_every", &training.validate_every, count_from(1), "The number of steps between validations.",
      policy::training)
      .default_by(Stage::before_size, validation_interval_for_fine_tuning, "In fine-tuning it is 200.");
  key("checkpoint_every", &training.checkpoint_every, count_from(1), "The number of steps between checkpoints.",
      policy::training.with(Identity::name_only));
  key("log_every", &training.log_every, count_from(1), "The number of steps between `train` lines in `metrics.jsonl`.",
      policy::training.with(Identity::name_only));
  key("keep_checkpoints", &training.keep_checkpoints, count_from(1),
      "How many of the newest checkpoints are kept. Older ones are deleted.",
      policy::training.with(Identity::left_out));
  key("metric", one_of(training.metric, {{"bleu", bleu}, {"chrf", chrf}, {"loss", loss}}),
      "The validation score that picks the best model, and that `patience` watches.", policy::training);
  key("patience", &training.patience, count_from(0),
      "The run stops early after this many validations without a new best score. With 0 it never does.",
      policy::training);
  key("init_from", &training.init_from, "A model folder to fine-tune. The run starts from its weights and tokenizer.",
      policy::path_of(policy::training));
  const Use tuning{!training.init_from.empty(), "`training.init_from`"};
  key("adapter_rank", &training.adapter_rank, {0, 1024},
      "Above 0, fine-tuning changes each layer's matrices only by a product of this rank, and needs far less memory.",
      fixed_for_run);
  key("add_characters", &training.add_characters,
      "Whether fine-tuning adds the corpus's characters that the vocabulary lacks.", fixed_for_run)
      .only_with(tuning);
  key("new_piece_rate", &training.new_piece_rate, {0, 1e38},
      "Adam's peak step size for the embeddings of the characters and languages that fine-tuning adds.",
      policy::training)
      .only_with(tuning)
      .default_by(Stage::tokenised, new_piece_rate_for_embeddings,
                  "It is a twentieth of the root mean square of the base model's embeddings.");
}

}  // namespace heed
