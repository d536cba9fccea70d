#pragma once

#include "train/distributed/communicator.hpp"
#include "train/train_step.hpp"

// Training on several ranks. Rank 0 reads the data, keeps the clock, validates and writes, as a lone process does, and
// sends the others all that they need, so they touch no file.
namespace heed {

/// Rank 0's side. Its calls come in the order below. With no communicator they send nothing.
class RootRank {
 public:
  RootRank(Communicator* ranks, int threads);

  /// Of all ranks together.
  int all_threads() const { return all_threads_; }

  /// Comes just before this rank makes its TrainStep.
  void send_model(const Config& config, VocabularyShape vocabulary) const;
  void send_state(TrainStep& train_step) const;
  /// Comes just before each of this rank's updates.
  void send_step(Batch& batch, int64_t step, double rate_factor) const;
  void dismiss() const;

 private:
  Communicator* ranks_;
  int all_threads_;
};

/// Every other rank's side: works on its share of each step until it is dismissed.
void follow(Communicator& ranks, int threads);

}  // namespace heed
