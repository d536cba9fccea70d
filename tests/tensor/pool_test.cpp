#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "backend/reference/backend.hpp"
#include "backend/registry.hpp"
#include "base/random.hpp"
#include "tensor/host_view.hpp"
#include "tensor/workspace.hpp"

namespace heed {
namespace {

using Piece = MemoryPool::Piece;

std::byte* address_of(Piece piece) { return reinterpret_cast<std::byte*>(piece.buffer) + piece.offset; }

class Memory : public ::testing::Test {
 protected:
  Workspace workspace{choose_device().make_backend(1)};
  MemoryPool& pool = workspace.pool();
};

TEST_F(Memory, PiecesAreAlignedAndApartAndJoinUpAgain) {
  const Piece lowest = pool.take(1);
  pool.give_back(lowest, 1);

  Random random(1);
  std::vector<std::span<std::byte>> held;
  for (int round = 0; round < 40; ++round) {
    while (held.size() < 30) {
      const size_t bytes = random.below(5000);
      const std::span piece(address_of(pool.take(bytes)), bytes);
      std::memset(piece.data(), 1, bytes);
      ASSERT_EQ(reinterpret_cast<uintptr_t>(piece.data()) % 64, 0U);
      for (const auto other : held) {
        ASSERT_TRUE(piece.data() != other.data() && (piece.end() <= other.begin() || other.end() <= piece.begin()));
      }
      held.push_back(piece);
    }
    random.shuffle(held);
    for (const size_t kept = round == 39 ? 0 : 15; held.size() > kept; held.pop_back()) {
      const auto offset = static_cast<size_t>(held.back().data() - address_of({lowest.buffer, 0}));
      pool.give_back({lowest.buffer, offset}, held.back().size());
    }
  }
  EXPECT_LE(pool.peak_bytes(), 30U * 5056);
  EXPECT_EQ(pool.take(1 << 20), lowest);
}

TEST_F(Memory, TheLowestGapThatFitsComesFirst) {
  const Piece small = pool.take(64);
  pool.take(64);
  const Piece large = pool.take(256);
  pool.take(64);
  pool.give_back(small, 64);
  pool.give_back(large, 256);
  EXPECT_EQ(pool.take(128), large);
  EXPECT_EQ(pool.take(10), small);
  EXPECT_EQ(pool.peak_bytes(), 448U);
}

TEST_F(Memory, APieceMayBeLargerThanABlockAndThePoolWorksAfterClearing) {
  constexpr size_t bytes = size_t{65} << 20U;
  for (int round = 0; round < 2; ++round) {
    const Piece small = pool.take(64);
    const Piece huge = pool.take(bytes);
    address_of(huge)[bytes - 1] = std::byte{1};
    pool.give_back(huge, bytes);
    EXPECT_EQ(pool.take(bytes), huge);
    pool.give_back(huge, bytes);
    pool.give_back(small, 64);
    pool.clear();
  }
  EXPECT_EQ(pool.peak_bytes(), bytes + 64);
}

TEST(MemoryPool, KeepsToTheLargestBufferOfACardAndComesToRest) {
  struct Card final : ReferenceBackend {
    bool shares_host_memory() const override { return false; }
    size_t largest_buffer() const override { return size_t{4} << 20U; }
    Buffer allocate(size_t bytes) override {
      EXPECT_LE(bytes, largest_buffer());
      ++allocations;
      return ReferenceBackend::allocate(bytes);
    }
    int allocations = 0;
  } card;
  MemoryPool pool(card);
  constexpr size_t bytes = 700'000;
  for (int step = 0; step < 10; ++step) {
    card.allocations = 0;
    std::vector<MemoryPool::Piece> pieces(20);
    for (MemoryPool::Piece& piece : pieces) piece = pool.take(bytes);
    for (const MemoryPool::Piece& piece : pieces) pool.give_back(piece, bytes);
  }
  EXPECT_EQ(card.allocations, 0);
}

TEST_F(Memory, ATensorsMemoryLastsAsLongAsItsLastPart) {
  Tensor whole = workspace.upload(std::vector<float>{1, 2, 3, 4, 5, 6}, 3);
  const float* memory = data_of(whole);
  Tensor part = whole.part(whole.col_range(1, 2));
  whole = {};
  EXPECT_NE(data_of(workspace.filled(2, 3, 0)), memory);
  EXPECT_EQ(workspace.download("test", workspace.copy(part)), (List<float>{2, 3, 5, 6}));
  part = {};
  EXPECT_EQ(data_of(workspace.tensor(2, 3)), memory);
}

TEST_F(Memory, TheProfileCountsCallsOnceStarted) {
  workspace.filled(1, 1, 0);
  EXPECT_TRUE(workspace.profile().empty());
  workspace.start_profile();
  for (int i = 0; i < 3; ++i) workspace.filled(1, 1, 0);
  EXPECT_EQ(workspace.profile().at("fill").calls, 3);
}

}  // namespace
}  // namespace heed
