#pragma once

#include "train/distributed/communicator.hpp"
#include "train/train_step.hpp"

// When several ranks train, rank 0 reads the data, keeps the clock, validates and writes, as a lone process does. It
// sends the others all that they need, so they touch no file.
namespace heed {

/// This is the side of rank 0. Its calls come in the order below, and without a communicator they send nothing.
class RootRank {
 public:
  RootRank(Communicator* ranks, int threads);

  /// Counts the threads of all ranks together.
  int all_threads() const { return all_threads_; }

  /// This comes just before this rank makes its TrainStep.
  void send_model(const Config& config, VocabularyShape vocabulary) const;
  /// Sends the weights and the optimiser's state, which are those after `step` steps.
  void send_state(TrainStep& train_step, int64_t step) const;
  /// This comes just before each of this rank's updates.
  void send_step(Batch& batch, int64_t step, double rate_factor) const;
  void dismiss() const;

 private:
  Communicator* ranks_;
  int all_threads_;
};

/// Does the work of every other rank, on its share of each step, until it is dismissed. If `device` is null,
/// choose_device() picks one.
void follow(Communicator& ranks, int threads, const Device* device = nullptr);

}  // namespace heed
