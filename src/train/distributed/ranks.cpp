#include "train/distributed/ranks.hpp"

#include "backend/registry.hpp"
#include "config/config_file.hpp"

namespace heed {
namespace {

// Rank 0 sends, and the others receive, through the same functions.

template <typename Plain>
void share_value(Communicator& ranks, Plain& value) {
  ranks.broadcast(std::as_writable_bytes(std::span(&value, 1)));
}

template <typename Container>
void share_list(Communicator& ranks, Container& values) {
  size_t size = values.size();
  share_value(ranks, size);
  values.resize(size);
  ranks.broadcast(std::as_writable_bytes(std::span(values)));
}

int count_threads(Communicator& ranks, int threads) {
  double total = threads;
  ranks.sum(std::span(&total, 1));
  return static_cast<int>(total);
}

void share_model(Communicator& ranks, std::string& config, VocabularyShape& vocabulary) {
  share_list(ranks, config);
  for (int* field : {&vocabulary.source_size, &vocabulary.target_size, &vocabulary.start, &vocabulary.end,
                     &vocabulary.new_source_pieces, &vocabulary.new_target_pieces}) {
    share_value(ranks, *field);
  }
  share_value(ranks, vocabulary.starts_with_tag);
  share_list(ranks, vocabulary.never_generated);
}

void share_state(Communicator& ranks, TrainStep& train_step, int64_t step) {
  for (const StateBuffer& buffer : train_step.state()) {
    const HostCopy state(buffer.flat->backend(), buffer.flat->all());
    ranks.broadcast(std::as_writable_bytes(state.values()));
    state.write_back();
  }
  share_value(ranks, step);
  train_step.resume_from(step);
}

struct Order {
  /// A step of 0 means that the run is over.
  int64_t step = 0;
  double rate_factor = 0;
};

void share_step(Communicator& ranks, Order& order, Batch& batch) {
  share_value(ranks, order);
  if (order.step == 0) return;
  for (Sequences* side : {&batch.source, &batch.target}) {
    share_list(ranks, side->tokens);
    share_list(ranks, side->offsets);
  }
}

}  // namespace

RootRank::RootRank(Communicator* ranks, int threads)
    : ranks_(ranks), all_threads_(ranks != nullptr ? count_threads(*ranks, threads) : threads) {}

void RootRank::send_model(const Config& config, VocabularyShape vocabulary) const {
  if (ranks_ == nullptr) return;
  std::string json = config_to_json(config);
  share_model(*ranks_, json, vocabulary);
}

void RootRank::send_state(TrainStep& train_step, int64_t step) const {
  if (ranks_ != nullptr) share_state(*ranks_, train_step, step);
}

void RootRank::send_step(Batch& batch, int64_t step, double rate_factor) const {
  Order order{step, rate_factor};
  if (ranks_ != nullptr) share_step(*ranks_, order, batch);
}

void RootRank::dismiss() const {
  Batch none;
  send_step(none, 0, 0);
}

void follow(Communicator& ranks, int threads, const Device* device) {
  count_threads(ranks, choose_device(device).training_threads(threads));
  std::string json;
  VocabularyShape vocabulary;
  share_model(ranks, json, vocabulary);
  TrainStep train_step(parse_config(json, "the config of rank 0", {}, /*quiet=*/true), vocabulary,
                       choose_device(device), threads, &ranks);
  share_state(ranks, train_step, 0);
  Order order;
  Batch batch;
  for (share_step(ranks, order, batch); order.step > 0; share_step(ranks, order, batch)) {
    train_step.update(batch, order.step, order.rate_factor);
  }
}

}  // namespace heed
