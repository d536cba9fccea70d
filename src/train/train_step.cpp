#include "train/train_step.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <deque>
#include <numeric>
#include <optional>

#include "backend/registry.hpp"
#include "base/float_mode.hpp"
#include "base/progress_bar.hpp"
#include "base/random.hpp"
#include "base/thread_pool.hpp"
#include "models/model.hpp"
#include "models/shape.hpp"
#include "nn/names.hpp"
#include "train/live_rows.hpp"
#include "train/optim/optimiser.hpp"
#include "train/shards.hpp"
#include "train/trained_parameters.hpp"

namespace heed {
namespace {

/// Says where this process's workers stand among those of all ranks.
struct WorkerRanks {
  int first;
  int all;
};

WorkerRanks rank_workers(Communicator* ranks, int workers) {
  if (ranks == nullptr) return {0, workers};
  std::vector<double> counts(ranks->size());
  counts[ranks->rank()] = workers;
  ranks->sum(counts);
  const auto before = [&](int rank) { return static_cast<int>(std::reduce(counts.begin(), counts.begin() + rank)); };
  return {before(ranks->rank()), before(ranks->size())};
}

/// A recurrence wants many sentences a step. Otherwise a shard is as small as keeps the products efficient.
int shard_tokens(const Config& config, bool on_card) {
  if (config.training.shard_tokens > 0) return config.training.shard_tokens;
  if (on_card) return 16384;
  const bool recurs = config.model.decoder.type == DecoderType::rnn || config.model.encoder.type == EncoderType::rnn;
  return recurs ? 1024 : 512;
}

/// Returns the share of a token pair's work that goes by the source token, over the share that goes by the target
/// token.
double source_cost(const Model& model) {
  double source = 0;
  for (const ParameterInfo& info : model.parameters().entries()) {
    const bool by_source = info.name.starts_with("encoder.") || info.name.find(".kv.") != std::string::npos;
    if (by_source && info.kind == ParameterKind::matrix) source += 6 * static_cast<double>(info.size());
  }
  return source / (training_flops(model.config(), model.vocabulary()) - source);
}

/// Both are sums over the target tokens of a batch.
struct Totals {
  double loss;
  double gradient_norm;
};

struct TrainingWorker {
  TrainingWorker(const ParameterTable& table, const DeviceBuffer& weights, const Device& device, int threads)
      : context(device.make_backend(threads)), gradient(context.backend(), table.flat_size()) {
    context.bind(table, weights, &gradient);
  }

  /// Tables that are kept are added to, which spares setting them to zero.
  void forget_gradients(const ParameterTable& table, bool keeps_tables) {
    if (!keeps_tables) return context.forget_gradients();
    for (int index = 0; index < std::ssize(table.entries()); ++index) {
      if (table[{index}].kind != ParameterKind::embedding) context[{index}].gradient->forget();
    }
  }

  Context context;
  DeviceBuffer gradient;
};

}  // namespace

class TrainStep::State {
 public:
  State(const Config& config, const VocabularyShape& vocabulary, const Device& device, int threads,
        Communicator* communicator)
      : ranks(communicator),
        training(config.training),
        seed(config.seed),
        precision(training_precision(device, training.precision)),
        model(config.model, vocabulary),
        trained(model.parameters(), training, vocabulary),
        backend(device.make_backend(1)),
        optimiser(*backend, trained.all, training, device.is_card()),
        thread_pool(worker_count(training.batch_tokens / (ranks != nullptr ? ranks->size() : 1),
                                 device.training_threads(threads))),
        worker_ranks(rank_workers(ranks, thread_pool.size())),
        plan(worker_ranks.all, shard_tokens(config, device.is_card()), source_cost(model)),
        sums(*backend, thread_pool.size() + optimiser.sum_chunk_count(), ElementType::float64),
        zero_losses(thread_pool.size()) {
    if (training.output_share < 1) sample.emplace(vocabulary.target_size, training.output_share);
    if (sample && !device.is_card()) live_rows.emplace(vocabulary);
    initialise(trained.all, seed, optimiser.weights());
    for (int i = 0; i < thread_pool.size(); ++i) {
      workers.emplace_back(trained.all, optimiser.weights(), device, thread_share(i, thread_pool.size(), threads));
      gradients.push_back(&workers.back().gradient);
    }
  }

  /// Leaves each worker with the loss and the gradient of its share.
  void find_gradients(const Batch& batch, int64_t step) {
    backend->upload(std::as_bytes(std::span(zero_losses)), sums.view(0, 1, thread_pool.size()));
    plan.divide(batch);
    const uint64_t key = mix(mix(0, seed), step);
    if (sample) sample->draw(batch.target.tokens, key);
    if (live_rows) live_rows->find(batch, *sample);
    const bool keeps_tables = std::exchange(tables_are_zero, false);
    thread_pool.run([&](int member) {
      const FlushSubnormals flush;
      TrainingWorker& worker = workers[member];
      worker.context.dropout_key = key;
      worker.context.backend().set_precision(precision);
      worker.forget_gradients(trained.all, keeps_tables);
      plan.each_shard(worker_ranks.first + member, [&](std::span<const int> pairs) {
        model.add_loss(worker.context, batch, pairs, training.label_smoothing, sums.view(member, 1, 1),
                       sample ? &*sample : nullptr);
        worker.context.backward();
      });
      worker.context.finish_gradients();
      // Muon squares its matrices again and again, which would make much of a rounding.
      worker.context.backend().set_precision(Precision::float32);
    });
  }

  /// The second thread calls `meanwhile` first. A lone thread calls it last, when a card has been given its work.
  template <typename Body>
  void each_chunk(size_t count, const Body& body, const std::function<void()>& meanwhile = {}) {
    std::atomic<size_t> next = 0;
    thread_pool.run([&](int member) {
      if (meanwhile && member == 1) meanwhile();
      const FlushSubnormals flush;
      for (size_t chunk = next++; chunk < count; chunk = next++) body(workers[member].context, chunk);
    });
    if (meanwhile && thread_pool.size() == 1) meanwhile();
  }

  /// Leaves the sum of `terms` in the first of them, and the squared norms of its chunks in `sums`.
  void sum_gradients(std::span<const DeviceBuffer* const> terms) {
    each_chunk(optimiser.sum_chunk_count(), [&](Context& context, size_t chunk) {
      optimiser.sum_gradients(context, chunk, terms, live_rows ? live_rows->rows() : std::span<const int>(),
                              sums.view(workers.size() + chunk, 1, 1));
    });
  }

  /// Adds up `sums` in a fixed order. On one rank this is the only download that every step needs.
  Totals read_totals() {
    const auto count = static_cast<int>(workers.size() + optimiser.sum_chunk_count());
    const List<double> values = workers[0].context.download<double>("download loss and norm", sums.view(0, 1, count));
    const auto norms = values.begin() + std::ssize(workers);
    return {std::accumulate(values.begin(), norms, 0.0), std::sqrt(std::accumulate(norms, values.end(), 0.0))};
  }

  /// Leaves the gradient of all workers of all ranks in the first worker's buffer.
  Totals sum_over_workers() {
    if (ranks == nullptr || gradients.size() > 1) sum_gradients(gradients);
    Totals totals = read_totals();
    if (ranks == nullptr) return totals;

    // The loss goes first, so that waiting for the slowest rank does not count as sending.
    timed(waiting, [&] { ranks->sum(std::span(&totals.loss, 1)); });
    timed(all_reduce, [&] {
      const HostCopy gradient(*backend, workers[0].gradient.all());
      ranks->sum(gradient.values());
      gradient.write_back();
    });
    sum_gradients(std::span(gradients).first(1));
    return {totals.loss, read_totals().gradient_norm};
  }

  template <typename Call>
  void timed(ProfileEntry& entry, const Call& call) const {
    const Stopwatch watch;
    call();
    entry.seconds += watch.seconds() * thread_pool.size();
    ++entry.calls;
  }

  Communicator* ranks;
  ProfileEntry waiting{"waiting for other ranks", 0, 0};
  ProfileEntry all_reduce{"all-reduce", 0, 0};
  const TrainingConfig training;
  uint64_t seed;
  Precision precision;
  Model model;
  TrainedParameters trained;
  std::unique_ptr<Backend> backend;
  Optimiser optimiser;
  ThreadPool thread_pool;
  WorkerRanks worker_ranks;
  ShardPlan plan;
  std::optional<OutputSample> sample;
  /// With these, each step leaves the gradients of the embedding tables as zeros, for the next to add to.
  std::optional<LiveRows> live_rows;
  bool tables_are_zero = false;
  std::deque<TrainingWorker> workers;
  std::vector<const DeviceBuffer*> gradients;
  /// This has each worker's loss, and then the squared norm of each chunk of the gradient.
  DeviceBuffer sums;
  std::vector<double> zero_losses;
};

TrainStep::TrainStep(const Config& config, const VocabularyShape& vocabulary, const Device& device, int threads,
                     Communicator* ranks)
    : device_(&device), state_(std::make_unique<State>(config, vocabulary, device, threads, ranks)) {}

TrainStep::~TrainStep() = default;

double TrainStep::memory_needed(const Config& config, const VocabularyShape& vocabulary, int threads, int longest,
                                bool on_card) {
  const ParameterTable table = parameters_of(config.model, vocabulary);
  const int workers = on_card ? 1 : worker_count(config.training.batch_tokens, threads);
  // The gradients and moments of frozen weights are never written, and so take none of the host's memory.
  const size_t learning = config.training.adapter_rank > 0 && !on_card
                              ? TrainedParameters(table, config.training, vocabulary).learning.count()
                              : table.flat_size();
  const double state = (config.training.average_share > 0 ? 2.0 : 1.0) * static_cast<double>(table.flat_size()) +
                       (2.0 + workers) * static_cast<double>(learning);

  // The backward pass keeps about each layer's input and output for each token, and something for each pair of tokens.
  double token_floats = 0;
  for (const ParameterInfo& info : table.entries()) {
    if (info.kind == ParameterKind::matrix) token_floats += info.rows + info.cols;
  }
  for (const AttentionBlock& block : attention_blocks(config.model)) {
    const ScoreTraits traits = score_traits(block.config, block.stack, config.model.dim);
    // Linear attention pairs a token with the rows of its sums, and not with the other tokens.
    const int pairs = traits.is_linear ? 8 * block.stack.head_width(config.model.dim) : longest;
    token_floats += 1.0 * pairs * block.layers * block.stack.heads * (1.0 + traits.pair_floats);
  }
  const int tokens = std::max(longest, std::min(shard_tokens(config, on_card), config.training.batch_tokens / workers));
  const double logits = on_card ? std::min(1.0 * vocabulary.target_size * tokens, 1.0 * (1 << 25))
                                : 1.0 * vocabulary.target_size * std::min(tokens, 256);
  return sizeof(float) * (state + workers * (tokens * token_floats + logits));
}

const ParameterTable& TrainStep::parameters() const { return state_->model.parameters(); }

const DeviceBuffer& TrainStep::weights() const { return state_->optimiser.weights(); }

const DeviceBuffer& TrainStep::best_estimate() const { return state_->optimiser.best_estimate(); }

std::vector<StateBuffer> TrainStep::state() const {
  std::vector<StateBuffer> buffers = state_->optimiser.state();
  if (state_->training.adapter_rank == 0) return buffers;
  for (StateBuffer& buffer : buffers) {
    if (buffer.name == "momentum" || buffer.name == "second_moment") buffer.part = &state_->trained.learning;
  }
  buffers.push_back({"adapters", &weights(), &state_->trained.adapters});
  return buffers;
}

void TrainStep::resume_from(int64_t step) { state_->optimiser.resume_from(step); }

UpdateResult TrainStep::update(const Batch& batch, int64_t step, double rate_factor,
                               const std::function<void()>& meanwhile) {
  State& s = *state_;
  const double tokens = batch.target.token_count();
  s.find_gradients(batch, step);
  const Totals totals = s.sum_over_workers();
  const double loss = totals.loss / tokens;
  const double norm = totals.gradient_norm / tokens;
  if (!std::isfinite(loss) || !std::isfinite(norm)) return {loss, norm, false};

  const double clip = s.training.clip_norm;
  const double clipping = clip > 0 && norm > clip ? clip / norm : 1;
  const Optimiser::Step plan{step, rate_factor, static_cast<float>(clipping / tokens), s.live_rows.has_value()};
  s.optimiser.begin_step(s.workers[0].context);
  const auto update_chunk = [&](Context& context, size_t chunk) {
    s.optimiser.update(context, chunk, *s.gradients[0], plan);
  };
  s.each_chunk(s.optimiser.chunk_count(), update_chunk, meanwhile);
  s.tables_are_zero = plan.clears_tables;
  return {loss, norm, true};
}

void TrainStep::release_scratch() {
  state_->tables_are_zero = false;
  for (TrainingWorker& worker : state_->workers) {
    worker.context.pool().clear();
    worker.gradient.discard();
  }
}

size_t TrainStep::scratch_peak_bytes() const {
  size_t bytes = 0;
  for (TrainingWorker& worker : state_->workers) bytes += worker.context.pool().peak_bytes();
  return bytes;
}

void TrainStep::start_profile() {
  for (TrainingWorker& worker : state_->workers) worker.context.start_profile();
}

std::vector<ProfileEntry> TrainStep::profile() const {
  std::map<std::string_view, KernelTime> totals;
  for (const TrainingWorker& worker : state_->workers) {
    for (const auto& [name, time] : worker.context.profile()) {
      totals[name].seconds += time.seconds;
      totals[name].calls += time.calls;
    }
  }
  std::vector<ProfileEntry> entries;
  entries.reserve(totals.size());
  for (const auto& [name, time] : totals) entries.push_back({std::string(name), time.seconds, time.calls});
  if (state_->ranks != nullptr) entries.insert(entries.end(), {state_->waiting, state_->all_reduce});
  std::sort(entries.begin(), entries.end(),
            [](const ProfileEntry& a, const ProfileEntry& b) { return a.seconds > b.seconds; });
  return entries;
}

}  // namespace heed
