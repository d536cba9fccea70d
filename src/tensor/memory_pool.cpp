#include "tensor/memory_pool.hpp"

#include <algorithm>
#include <functional>

// Lets AddressSanitizer see overruns and stale pointers inside the blocks.
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size)
#define ASAN_UNPOISON_MEMORY_REGION(address, size)
#endif

namespace heed {
namespace {

// Only the pages that are touched count as memory.
constexpr size_t block_bytes = size_t{64} << 20U;

size_t whole_lines(size_t bytes) { return round_up<size_t>(std::max<size_t>(bytes, 1), 64); }

}  // namespace

std::byte* MemoryPool::take(size_t bytes) {
  const size_t size = whole_lines(bytes);
  for (size_t index = 0;; ++index) {
    if (index == blocks_.size()) {
      const size_t reserved = std::max(size, block_bytes);
      const Range whole{static_cast<std::byte*>(backend_->allocate(reserved)), reserved};
      ASAN_POISON_MEMORY_REGION(whole.begin, whole.size);
      blocks_.push_back({whole, {whole}});
    }
    std::vector<Range>& free = blocks_[index].free;
    const auto fit = std::find_if(free.begin(), free.end(), [&](const Range& range) { return range.size >= size; });
    if (fit == free.end()) continue;

    std::byte* piece = fit->begin;
    *fit = {piece + size, fit->size - size};
    if (fit->size == 0) free.erase(fit);
    used_ += size;
    peak_ = std::max(peak_, used_);
    ASAN_UNPOISON_MEMORY_REGION(piece, bytes);
    return piece;
  }
}

void MemoryPool::give_back(std::byte* piece, size_t bytes) {
  Range freed{piece, whole_lines(bytes)};
  used_ -= freed.size;
  ASAN_POISON_MEMORY_REGION(freed.begin, freed.size);

  const auto holds_piece = [&](const Block& block) {
    return !std::less()(piece, block.whole.begin) && std::less()(piece, block.whole.begin + block.whole.size);
  };
  std::vector<Range>& free = std::find_if(blocks_.begin(), blocks_.end(), holds_piece)->free;
  auto next = std::partition_point(free.begin(), free.end(), [&](const Range& range) { return range.begin < piece; });
  if (next != free.end() && next->begin == freed.begin + freed.size) {
    freed.size += next->size;
    next = free.erase(next);
  }
  if (next != free.begin() && next[-1].begin + next[-1].size == freed.begin) {
    next[-1].size += freed.size;
  } else {
    free.insert(next, freed);
  }
}

void MemoryPool::clear() {
  for (const Block& block : blocks_) {
    ASAN_UNPOISON_MEMORY_REGION(block.whole.begin, block.whole.size);
    backend_->release(block.whole.begin, block.whole.size);
  }
  blocks_.clear();
}

}  // namespace heed
