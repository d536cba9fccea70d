#include "tensor/memory_pool.hpp"

#include <algorithm>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace heed {
namespace {

size_t whole_lines(size_t bytes) { return round_up<size_t>(std::max<size_t>(bytes, 1), 64); }

/// Tells AddressSanitizer which bytes are in use, so that it sees overruns and stale views inside the blocks.
void mark([[maybe_unused]] const Backend& backend, [[maybe_unused]] MemoryPool::Piece piece,
          [[maybe_unused]] size_t bytes, [[maybe_unused]] bool in_use) {
#ifdef __SANITIZE_ADDRESS__
  if (!backend.shares_host_memory()) return;
  const std::byte* address = reinterpret_cast<std::byte*>(piece.buffer) + piece.offset;
  (in_use ? __asan_unpoison_memory_region : __asan_poison_memory_region)(address, bytes);
#endif
}

}  // namespace

size_t MemoryPool::next_block_bytes() const {
  // On the host a block can be large, because only the pages that are touched count as memory.
  if (backend_->shares_host_memory()) return size_t{64} << 20U;
  constexpr size_t least = size_t{1} << 20U;
  const size_t wanted = whole_lines(std::max(reserved_ < fitted_ ? fitted_ - reserved_ : reserved_ / 32, least));
  return std::min(wanted, backend_->largest_buffer() / 64 * 64);
}

// Elsewhere all that is reserved counts. Blocks are added as they are needed, and between steps the fewest that fit
// the peak take their place. If those overflow by gaps alone, the next are a little larger, so that this comes to rest.
void MemoryPool::fit_to_peak() {
  if (backend_->shares_host_memory() || used_ > 0 || blocks_.size() < 2 || reserved_ <= fitted_) return;
  fitted_ = whole_lines(std::max(peak_ + peak_ / 6, fitted_ + fitted_ / 32));
  clear();
}

MemoryPool::Piece MemoryPool::take(size_t bytes) {
  const size_t size = whole_lines(bytes);
  for (size_t index = 0;; ++index) {
    if (index == blocks_.size()) {
      const size_t reserved = std::max(size, next_block_bytes());
      reserved_ += reserved;
      blocks_.push_back({backend_->allocate(reserved), reserved, {{0, reserved}}});
      mark(*backend_, {blocks_.back().buffer, 0}, reserved, false);
    }
    std::vector<Range>& free = blocks_[index].free;
    const auto fit = std::find_if(free.begin(), free.end(), [&](const Range& range) { return range.size >= size; });
    if (fit == free.end()) continue;

    const Piece piece{blocks_[index].buffer, fit->begin};
    *fit = {fit->begin + size, fit->size - size};
    if (fit->size == 0) free.erase(fit);
    used_ += size;
    peak_ = std::max(peak_, used_);
    mark(*backend_, piece, bytes, true);
    return piece;
  }
}

void MemoryPool::give_back(Piece piece, size_t bytes) {
  Range freed{piece.offset, whole_lines(bytes)};
  used_ -= freed.size;
  mark(*backend_, piece, freed.size, false);

  std::vector<Range>& free = std::ranges::find(blocks_, piece.buffer, &Block::buffer)->free;
  auto next = std::ranges::lower_bound(free, freed.begin, {}, &Range::begin);
  if (next != free.end() && next->begin == freed.begin + freed.size) {
    freed.size += next->size;
    next = free.erase(next);
  }
  if (next != free.begin() && next[-1].begin + next[-1].size == freed.begin) {
    next[-1].size += freed.size;
  } else {
    free.insert(next, freed);
  }
  fit_to_peak();
}

void MemoryPool::clear() {
  for (const Block& block : blocks_) {
    mark(*backend_, {block.buffer, 0}, block.size, true);
    backend_->release(block.buffer, block.size);
  }
  blocks_.clear();
  reserved_ = 0;
}

}  // namespace heed
