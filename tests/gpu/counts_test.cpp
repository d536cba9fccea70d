#include <gtest/gtest.h>

#include "../../benchmarks/idle_card.hpp"
#include "base/random.hpp"
#include "config/config_file.hpp"
#include "support/files.hpp"

namespace heed::testing {
namespace {

/// Takes steps of the benchmark's tiny model, on batches whose lengths keep changing.
StepCounts counts_of_tiny(const Overrides& changes) {
  const Config config = read_config(source_path("configs/benchmark/tiny.json"), changes);
  Random random(1);
  return count_steps(config, {.source_size = 8000, .target_size = 8000}, 30, [&](int /*step*/, Batch& batch) {
    batch = {};
    for (const uint64_t length = 5 + random.below(25); batch.target.token_count() < 2048;) {
      batch.source.add(std::vector<int>(length + random.below(4), 7));
      batch.target.add(std::vector<int>(length, 5 + static_cast<int>(random.below(1000))));
    }
  });
}

TEST(OnACard, AStepOfAdamStaysWithinItsBudget) {
  const StepCounts most = counts_of_tiny({});
  EXPECT_LT(most.kernels + most.products, 500);
  EXPECT_EQ(most.uploads, 1);
  EXPECT_EQ(most.reads, 1);
  EXPECT_LT(most.most_reserved, 1.3 * most.most_in_use);
  EXPECT_LT(most.growing_steps, 10);
}

TEST(OnACard, SoDoesOneWithAllOfTheDefaultRecipe) {
  const StepCounts most =
      counts_of_tiny({"training.optimizer=muon", "training.weight_decay=0.1", "training.average_share=0.2",
                      "training.output_share=0.25", "training.embedding_norm=1"});
  EXPECT_LT(most.kernels + most.products, 1000);
  EXPECT_EQ(most.uploads, 1);
  EXPECT_EQ(most.reads, 1);
}

}  // namespace
}  // namespace heed::testing
