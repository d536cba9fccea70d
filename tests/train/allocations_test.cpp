// Replaces this program's operator new, to count its calls.
#include <atomic>
#include <cstdlib>
#include <new>

#include "train/tiny_training.hpp"

namespace {

std::atomic<int64_t> allocation_count = 0;

void* counted_allocation(size_t bytes, size_t alignment = alignof(std::max_align_t)) {
  ++allocation_count;
  return std::aligned_alloc(alignment, heed::round_up(std::max<size_t>(bytes, 1), alignment));
}

}  // namespace

void* operator new(size_t bytes) { return counted_allocation(bytes); }
void* operator new(size_t bytes, const std::nothrow_t& /*tag*/) noexcept { return counted_allocation(bytes); }
void* operator new(size_t bytes, std::align_val_t to) { return counted_allocation(bytes, static_cast<size_t>(to)); }
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*bytes*/) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t /*to*/) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*bytes*/, std::align_val_t /*to*/) noexcept { std::free(memory); }

namespace heed::testing {
namespace {

TEST(TrainStep, AWarmStepTakesNothingFromTheHeap) {
  ModelConfig elaborate = tiny_model(EncoderType::cnn, DecoderType::rnn, 2);
  elaborate.decoder.attention = {{"multiway", 0}, WindowType::monotonic, 2};
  elaborate.decoder.cell = CellType::lstm;
  const Batch batch = uneven_batch(1);
  for (ModelConfig model : {tiny_transformer(2), tiny_rnn(), elaborate}) {
    model.dropout = 0.1F;
    const Config muon = tiny_training(model, OptimizerType::muon);
    for (const Config& config : {tiny_training(model, OptimizerType::adam), muon, with_shortcuts(muon)}) {
      const int64_t at_start = allocation_count;
      TrainStep train_step(config, tiny_vocabulary(), choose_device(), 1);
      for (int step = 1; step <= 2; ++step) train_step.update(batch, step, 1);
      const int64_t when_warm = allocation_count;
      for (int step = 3; step <= 5; ++step) train_step.update(batch, step, 1);
      EXPECT_EQ(allocation_count - when_warm, 0);
      EXPECT_GT(when_warm, at_start);
    }
  }
}

}  // namespace
}  // namespace heed::testing
