#pragma once

#include <algorithm>
#include <map>

#include "backend/gpu/device.hpp"
#include "train/train_step.hpp"

namespace heed {

/// A card that runs nothing, and counts what it is asked for. All that is read from it is zero.
class IdleCard final : public gpu::Driver {
 public:
  struct Counts {
    int kernels = 0;
    int products = 0;
    int uploads = 0;
    int reads = 0;
    int allocations = 0;
    size_t most_reserved = 0;
  };

  const gpu::CardFacts& facts() const override { return facts_; }
  uint64_t allocate(size_t bytes) override {
    ++counts.allocations;
    counts.most_reserved = std::max(counts.most_reserved, reserved += bytes);
    sizes_[++last_handle_] = bytes;
    return last_handle_;
  }
  void release(uint64_t handle) override { reserved -= sizes_.extract(handle).mapped(); }
  void write(const gpu::Memory& /*to*/, size_t /*offset*/, std::span<const std::byte> /*bytes*/) override {
    ++counts.uploads;
  }
  void read(const gpu::Memory& /*from*/, size_t /*offset*/, std::span<std::byte> bytes) override {
    ++counts.reads;
    std::ranges::fill(bytes, std::byte{0});
  }
  void launch(const char* /*kernel*/, int /*groups*/, std::span<const gpu::Argument> /*arguments*/) override {
    ++counts.kernels;
  }
  void multiply(const gpu::Product& /*product*/) override { ++counts.products; }

  Counts counts;
  size_t reserved = 0;

 private:
  gpu::CardFacts facts_{.name = "idle", .bytes = 1e12, .has_tensor_cores = true};
  std::map<uint64_t, size_t> sizes_;
  uint64_t last_handle_ = 0;
};

/// These are the most of any step that allocates nothing.
struct StepCounts {
  int kernels = 0;
  int products = 0;
  int uploads = 0;
  int reads = 0;
  /// This counts the steps that allocated.
  int growing_steps = 0;
  /// Both include the weights and the optimiser's state.
  double most_reserved = 0;
  double most_in_use = 0;
};

/// Takes `steps` steps on an idle card, each on the batch that `fill` makes.
template <typename Fill>
StepCounts count_steps(const Config& config, const VocabularyShape& vocabulary, int steps, const Fill& fill) {
  auto driver = std::make_unique<IdleCard>();
  IdleCard& card = *driver;
  const std::unique_ptr<Device> device = gpu::make_device("idle", std::move(driver));
  TrainStep train_step(config, vocabulary, *device, 1);
  const size_t state = card.reserved;
  StepCounts most;
  Batch batch;
  for (int step = 1; step <= steps; ++step) {
    fill(step - 1, batch);
    card.counts = {};
    train_step.update(batch, step, 1);
    const IdleCard::Counts& own = card.counts;
    most.most_reserved = std::max(most.most_reserved, static_cast<double>(own.most_reserved));
    most.growing_steps += own.allocations > 0 ? 1 : 0;
    if (own.allocations > 0) continue;
    most.kernels = std::max(most.kernels, own.kernels);
    most.products = std::max(most.products, own.products);
    most.uploads = std::max(most.uploads, own.uploads);
    most.reads = std::max(most.reads, own.reads);
  }
  most.most_in_use = static_cast<double>(state + train_step.scratch_peak_bytes());
  return most;
}

}  // namespace heed
