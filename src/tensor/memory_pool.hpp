#pragma once

#include <cstddef>
#include <vector>

#include "tensor/backend.hpp"

namespace heed {

/// Hands out pieces of a few large blocks, so that a warm step takes no page fault. The lowest free place comes
/// first, which keeps the touched memory small and likely in cache. It is not thread-safe.
class MemoryPool {
 public:
  /// A piece starts `offset` bytes into a block, which is a multiple of 64.
  struct Piece {
    Buffer buffer;
    size_t offset;

    bool operator==(const Piece&) const = default;
  };

  explicit MemoryPool(Backend& backend) : backend_(&backend) {}
  ~MemoryPool() { clear(); }
  MemoryPool(const MemoryPool&) = delete;
  MemoryPool& operator=(const MemoryPool&) = delete;

  Piece take(size_t bytes);
  void give_back(Piece piece, size_t bytes);
  /// Returns all memory to the back end. No piece may be in use.
  void clear();
  /// Returns the most bytes that have been in use at once.
  size_t peak_bytes() const { return peak_; }

 private:
  struct Range {
    size_t begin;
    size_t size;
  };
  struct Block {
    Buffer buffer;
    size_t size;
    /// The free ranges are in order, and never adjacent.
    std::vector<Range> free;
  };

  size_t next_block_bytes() const;
  void fit_to_peak();

  Backend* backend_;
  std::vector<Block> blocks_;
  size_t used_ = 0;
  size_t peak_ = 0;
  size_t reserved_ = 0;
  size_t fitted_ = 0;
};

}  // namespace heed
