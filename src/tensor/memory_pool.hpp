#pragma once

#include <cstddef>
#include <vector>

#include "tensor/backend.hpp"

namespace heed {

/// Hands out pieces of a few large blocks, so that a warm step takes no page fault. The lowest free address comes
/// first, which keeps the touched memory small and likely in cache. Not thread-safe.
class MemoryPool {
 public:
  explicit MemoryPool(Backend& backend) : backend_(&backend) {}
  ~MemoryPool() { clear(); }
  MemoryPool(const MemoryPool&) = delete;
  MemoryPool& operator=(const MemoryPool&) = delete;

  std::byte* take(size_t bytes);
  void give_back(std::byte* piece, size_t bytes);
  /// Returns all memory to the back end. No piece may be in use.
  void clear();
  /// The most bytes that have been in use at once.
  size_t peak_bytes() const { return peak_; }

 private:
  struct Range {
    std::byte* begin;
    size_t size;
  };
  struct Block {
    Range whole;
    /// In address order, and never adjacent.
    std::vector<Range> free;
  };

  Backend* backend_;
  std::vector<Block> blocks_;
  size_t used_ = 0;
  size_t peak_ = 0;
};

}  // namespace heed
