#pragma once

#include <cstddef>

// Large blocks of memory, straight from the system. A page takes no memory until it is first written.
namespace heed {

/// Returns zeroed memory on huge pages. They spare the strided walks of a matrix product their TLB misses, and a launch
/// most of its page faults. Throws std::bad_alloc.
void* allocate_pages(size_t bytes);
void release_pages(void* memory, size_t bytes);
/// Keeps the addresses, but gives the memory and its contents back.
void discard_pages(void* memory, size_t bytes);

}  // namespace heed
